# SPDX-License-Identifier: GPL-2.0
# The core and the native pool, for programs in userspace. Include this, compile with
# NATIVE_CPPFLAGS and NATIVE_CFLAGS, and link NATIVE_SOURCES; NATIVE_HEADERS are prerequisites too.

NATIVE_DIR := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
MODULE_DIR ?= $(NATIVE_DIR)/../../module

NATIVE_CORE := $(wildcard $(MODULE_DIR)/core/*.c)
NATIVE_SOURCES := $(NATIVE_CORE) $(addprefix $(NATIVE_DIR)/,pool.c heaps.c)
NATIVE_HEADERS := $(wildcard $(MODULE_DIR)/core/*.h) $(MODULE_DIR)/include/uapi/linux/ptpool.h \
	$(addprefix $(NATIVE_DIR)/,seam.h list.h pool.h)

NATIVE_CPPFLAGS := -D_GNU_SOURCE -include $(NATIVE_DIR)/seam.h -iquote $(NATIVE_DIR) \
	-iquote $(MODULE_DIR) -I$(MODULE_DIR)/include/uapi
# The dialect of C that the kernel is compiled in.
NATIVE_CFLAGS := -std=gnu11 -fno-strict-aliasing -fno-strict-overflow \
	-fno-delete-null-pointer-checks
