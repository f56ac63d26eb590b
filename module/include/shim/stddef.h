/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_SHIM_STDDEF_H
#define PTPOOL_SHIM_STDDEF_H

#include "internal/base.h"

typedef __WCHAR_TYPE__ wchar_t;

/* Every block is aligned for it. */
typedef struct {
	long long ptpool_shim_aligned __attribute__((__aligned__(16)));
} max_align_t;

#endif
