# SPDX-License-Identifier: GPL-2.0
# The benchmark's userspace programs.

ROOT := ../../..
BUILD := $(ROOT)/build/bench/bin
TOOL := $(ROOT)/userspace-tool
CFLAGS := -O2 -g -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter \
	-Wno-missing-field-initializers
# The compiler must not pair off a malloc with its free.
no_builtins := $(addprefix -fno-builtin-,malloc realloc free)

headers := $(wildcard *.h) ../loops.h ../op.h Makefile
parser := $(patsubst %,$(TOOL)/%.c,replay/blocks) $(wildcard $(TOOL)/workload/*.c) \
	$(patsubst %,$(TOOL)/support/%.c,message progress text)

include $(ROOT)/testing/native/core.mk

programs := device pack span wallclock

all: $(programs)

$(programs): %: $(BUILD)/%

$(BUILD)/pack: pack.c $(parser) $(wildcard $(TOOL)/*/*.h) ../op.h | $(BUILD)
	$(CC) $(CFLAGS) -I$(TOOL) -o $@ $(filter %.c,$^) $$(pkg-config --cflags --libs glib-2.0)

$(BUILD)/span: span.c $(headers) | $(BUILD)
	$(CC) $(CFLAGS) $(no_builtins) -o $@ $<

$(BUILD)/device: device.c $(headers) $(ROOT)/module/include/uapi/linux/ptpool.h | $(BUILD)
	$(CC) $(CFLAGS) -I$(ROOT)/module/include/uapi -o $@ $<

$(BUILD)/wallclock.o: wallclock.c $(headers) | $(BUILD)
	$(CC) $(CFLAGS) $(no_builtins) -c -o $@ $<

$(BUILD)/wallclock: $(BUILD)/wallclock.o core.c $(NATIVE_SOURCES) $(NATIVE_HEADERS)
	$(CC) $(CFLAGS) $(NATIVE_CPPFLAGS) $(NATIVE_CFLAGS) -o $@ $(filter %.c %.o,$^)

$(BUILD):
	mkdir -p $@

.PHONY: all $(programs)
