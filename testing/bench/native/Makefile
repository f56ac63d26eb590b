# SPDX-License-Identifier: GPL-2.0
# The benchmark's userspace programs.

ROOT := ../../..
BUILD := $(ROOT)/build/bench/bin
TOOL := $(ROOT)/userspace-tool
CFLAGS := -O2 -g -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter \
	-Wno-missing-field-initializers -Wno-sign-compare
# The compiler must not pair off a malloc with its free.
no_builtins := $(addprefix -fno-builtin-,malloc calloc realloc free)

headers := $(wildcard *.h) ../loops.h ../op.h Makefile
parser := $(TOOL)/replay/blocks.c $(wildcard $(TOOL)/workload/*.c) \
	$(patsubst %,$(TOOL)/support/%.c,memory message progress reader text)

programs := device footprint pack span

all: $(programs)

NATIVE_BUILD := $(BUILD)/objects
NATIVE_FLAGS := -O2 -g
include $(ROOT)/userspace-tool/simulator/native.mk

$(programs): %: $(BUILD)/%

$(BUILD)/pack: pack.c $(parser) $(wildcard $(TOOL)/*/*.h) ../op.h | $(BUILD)
	$(CC) $(CFLAGS) -I$(TOOL) -o $@ $(filter %.c,$^) \
		$$(pkg-config --cflags --libs glib-2.0 liblzma libzstd zlib) -lbz2

$(BUILD)/device $(BUILD)/span: $(BUILD)/%: %.c $(headers) | $(BUILD)
	$(CC) $(CFLAGS) $(no_builtins) $(NATIVE_CPPFLAGS) -o $@ $<

$(BUILD)/footprint: footprint.c $(headers) $(NATIVE_OBJECTS)
	$(CC) $(CFLAGS) $(NATIVE_CPPFLAGS) -pthread -o $@ $< $(NATIVE_OBJECTS)

$(BUILD):
	mkdir -p $@

.PHONY: all $(programs)
