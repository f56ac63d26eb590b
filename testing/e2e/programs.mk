# SPDX-License-Identifier: GPL-2.0
# How programs for a guest are built into $(O)/bin. The soak includes this too.

CFLAGS ?= -O2 -g
GUEST_CC = $(CC) -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wno-missing-field-initializers \
	-I$(ROOT)/module/include/uapi $(CFLAGS) -static
# Debian keeps <asm/*.h>, which serve both widths, in the 64-bit directory.
M32 := -m32 -D_FILE_OFFSET_BITS=64 -idirafter /usr/include/x86_64-linux-gnu
UAPI := $(ROOT)/module/include/uapi/linux/ptpool.h

$(O)/bin/stress32: $(ROOT)/testing/e2e/stress-main.c $(wildcard $(ROOT)/userspace-tool/stress/*) \
		$(UAPI)
	@mkdir -p $(@D)
	$(GUEST_CC) $(M32) -I$(ROOT)/userspace-tool/stress -pthread -o $@ $(filter %.c,$^)

.DELETE_ON_ERROR:
