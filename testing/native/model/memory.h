/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_NATIVE_MEMORY_H
#define PTPOOL_NATIVE_MEMORY_H

#include "pool.h"

extern const struct native_backing recycled_memory;

void recycled_memory_wipe(void);

#endif
