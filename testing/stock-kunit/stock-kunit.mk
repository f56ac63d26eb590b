# SPDX-License-Identifier: GPL-2.0
# For kunit/Kbuild to include. Where the kernel has no KUnit, adds the stand-in to the module.

ifndef CONFIG_KUNIT
stock-kunit := $(src)/../testing/stock-kunit

# Stock headers have a <kunit/test.h> too, and only this variable is searched before them.
NOSTDINC_FLAGS += -I$(stock-kunit)
ldflags-y += -T $(stock-kunit)/suites.lds
ptpool_kunit-y += ../testing/stock-kunit/runner.o
endif
