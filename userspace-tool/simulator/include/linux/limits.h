/* SPDX-License-Identifier: GPL-2.0 */
/* The C library includes this too, so it adds to the system's header. */
#ifndef SIMULATOR_LINUX_LIMITS_H
#define SIMULATOR_LINUX_LIMITS_H

#include_next <linux/limits.h>

#define U16_MAX ((u16)~0U)
#define U32_MAX ((u32)~0U)
#define U64_MAX ((u64)~0ULL)
#define S64_MAX ((s64)(U64_MAX >> 1))

#endif
