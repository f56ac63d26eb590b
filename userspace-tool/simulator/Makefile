# SPDX-License-Identifier: GPL-2.0
# make NATIVE_BUILD=DIR NATIVE_FLAGS=... builds DIR/simulator.a: the whole module, for a process.

ROOT := ../..
VERSION := $(file < $(ROOT)/VERSION)

all: $(NATIVE_BUILD)/simulator.a
	@:

include $(ROOT)/native/native.mk

NATIVE_CPPFLAGS := -Iinclude $(NATIVE_CPPFLAGS) -DPTPOOL_VERSION=\"$(VERSION)\"
objects := $(patsubst %.c,$(NATIVE_BUILD)/own/%.o,$(wildcard *.c)) \
	$(patsubst $(MODULE_DIR)/%.c,$(NATIVE_BUILD)/module/%.o,$(wildcard $(MODULE_DIR)/iface/*.c))

$(objects): Makefile $(ROOT)/VERSION

$(NATIVE_BUILD)/own/%.o: %.c
	@mkdir -p $(@D)
	$(native_compile)

$(NATIVE_BUILD)/simulator.a: $(objects) $(NATIVE_OBJECTS)
	@$(RM) $@
	$(AR) qcs $@ $^

.PHONY: all

-include $(objects:.o=.d)
