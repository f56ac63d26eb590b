# SPDX-License-Identifier: GPL-2.0
# For kunit/Kbuild to include. Where the kernel has no KUnit, adds the stand-in to the module.

ifndef CONFIG_KUNIT
stand-in := $(src)/stand-in

# Stock headers have a <kunit/test.h> too, and only this variable is searched before them.
NOSTDINC_FLAGS += -I$(stand-in)
ldflags-y += -T $(stand-in)/suites.lds
ptpool_kunit-y += stand-in/runner.o
endif
