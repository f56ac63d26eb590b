# SPDX-License-Identifier: GPL-2.0
# The shim's text functions, for the cases that compare them with glibc's.

shim := $(patsubst %,$(NATIVE_BUILD)/module/lib/shim/%.o,format printf scanf strerror string strtol)
$(shim): NATIVE_CPPFLAGS += -include shim/kernel.h

# These calls run on glibc here, and on the shim in KUnit.
$(NATIVE_BUILD)/shim_calls.o: ../../kunit/shim_calls.c Makefile
	@mkdir -p $(@D)
	$(native_compile)

$(BUILD)/tests: $(shim) $(NATIVE_BUILD)/shim_calls.o $(call objects,$(wildcard shim/*.c))

-include $(wildcard $(shim:.o=.d) $(NATIVE_BUILD)/shim/*.d)
