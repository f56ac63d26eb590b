# SPDX-License-Identifier: GPL-2.0
# make NATIVE_BUILD=DIR NATIVE_FLAGS=... builds DIR/simulator.a, for ptpoolctl.

all: $(NATIVE_BUILD)/simulator.a
	@:

include native.mk

$(NATIVE_BUILD)/simulator.a: $(NATIVE_OBJECTS)
	@$(RM) $@
	$(AR) qcs $@ $^

.PHONY: all
