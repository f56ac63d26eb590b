# SPDX-License-Identifier: GPL-2.0
# The module for a program in userspace; sim.h has the controls.
#
# Set NATIVE_BUILD (a folder) and NATIVE_FLAGS (optimisation, sanitizers, $(NATIVE_32BIT),
# $(NATIVE_CHECKS)), include this after the default goal, and link NATIVE_OBJECTS with -pthread.
# Compile the files that call the module with NATIVE_CPPFLAGS.

NATIVE_DIR := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
MODULE_DIR := $(NATIVE_DIR)/../../module
NATIVE_CC ?= $(CC)

# Debian keeps <asm/*.h>, which serve both widths, in the 64-bit directory.
NATIVE_32BIT := -m32 -idirafter /usr/include/x86_64-linux-gnu
# Warn of a sleeping allocation in atomic context, and of a lock that should be held.
NATIVE_CHECKS := -DCONFIG_DEBUG_ATOMIC_SLEEP=1 -DCONFIG_LOCKDEP=1

NATIVE_CPPFLAGS := -D_GNU_SOURCE -I$(NATIVE_DIR)/include -I$(MODULE_DIR)/include \
	-iquote $(NATIVE_DIR) -iquote $(MODULE_DIR) \
	-DPTPOOL_VERSION=\"$(file < $(MODULE_DIR)/../VERSION)\"
# The dialect of C that the kernel is compiled in.
NATIVE_CFLAGS := -std=gnu11 -fno-strict-aliasing -fno-strict-overflow \
	-fno-delete-null-pointer-checks -Wall -Wmissing-prototypes

# Pages come from mmap(), so backing.c here stands in for the module's and for memcg.c.
NATIVE_MODULE_SOURCES := $(filter-out %/backing.c %/memcg.c, \
	$(wildcard $(addprefix $(MODULE_DIR)/,core/*.c pool/*.c iface/*.c)))
NATIVE_SIM_SOURCES := $(wildcard $(NATIVE_DIR)/*.c)
NATIVE_OBJECTS := $(NATIVE_MODULE_SOURCES:$(MODULE_DIR)/%.c=$(NATIVE_BUILD)/module/%.o) \
	$(NATIVE_SIM_SOURCES:$(NATIVE_DIR)/%.c=$(NATIVE_BUILD)/sim/%.o)

native_compile = $(NATIVE_CC) $(NATIVE_CPPFLAGS) $(NATIVE_CFLAGS) $(NATIVE_FLAGS) -MMD -MP \
	-c -o $@ $<

$(NATIVE_BUILD)/module/%.o: $(MODULE_DIR)/%.c $(NATIVE_DIR)/native.mk $(MODULE_DIR)/../VERSION
	@mkdir -p $(@D)
	$(native_compile)

$(NATIVE_BUILD)/sim/%.o: $(NATIVE_DIR)/%.c $(NATIVE_DIR)/native.mk
	@mkdir -p $(@D)
	$(native_compile)

-include $(NATIVE_OBJECTS:.o=.d)
