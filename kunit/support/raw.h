/* SPDX-License-Identifier: GPL-2.0 */
/* Access to memory that is no caller's to touch, out of KASAN's sight. */
#ifndef PTPOOL_KUNIT_RAW_H
#define PTPOOL_KUNIT_RAW_H

#include <linux/types.h>

void raw_fill(void *start, u8 value, size_t bytes);
void raw_flip(void *byte, u8 bits);
void raw_write_pointer(void *place, const void *value);
void *raw_read_pointer(const void *place);
bool raw_is_zero(const void *start, size_t bytes);

#endif
