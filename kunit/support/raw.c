// SPDX-License-Identifier: GPL-2.0
/* Built without KASAN (see Kbuild). memset() and its kin would still be checked. */
#include <linux/compiler.h>

#include "raw.h"

void raw_fill(void *start, u8 value, size_t bytes)
{
	for (u8 *byte = start; bytes--; byte++)
		WRITE_ONCE(*byte, value);
}

void raw_flip(void *byte, u8 bits)
{
	*(u8 *)byte ^= bits;
}

void raw_write_pointer(void *place, const void *value)
{
	*(const void **)place = value;
}

void *raw_read_pointer(const void *place)
{
	return *(void *const *)place;
}

bool raw_is_zero(const void *start, size_t bytes)
{
	for (const u8 *byte = start; bytes--; byte++)
		if (*byte)
			return false;
	return true;
}
