/* SPDX-License-Identifier: GPL-2.0 */
/* Filling and copying blocks, which may be gigabytes long. */
#ifndef PTPOOL_POOL_FILL_H
#define PTPOOL_POOL_FILL_H

#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/string.h>

#define PTPOOL_FILL_PIECE SZ_4M

/* Out of line, or its loop would cost every short fill the saving of registers. */
void ptpool_fill_in_pieces(void *to, u8 value, size_t bytes);

static __always_inline void ptpool_fill(void *to, u8 value, size_t bytes, bool may_sleep)
{
	if (unlikely(bytes > PTPOOL_FILL_PIECE) && may_sleep)
		ptpool_fill_in_pieces(to, value, bytes);
	else
		memset(to, value, bytes);
}

static inline void ptpool_copy(void *to, const void *from, size_t bytes, bool may_sleep)
{
	for (; may_sleep && bytes > PTPOOL_FILL_PIECE; bytes -= PTPOOL_FILL_PIECE) {
		memcpy(to, from, PTPOOL_FILL_PIECE);
		to += PTPOOL_FILL_PIECE;
		from += PTPOOL_FILL_PIECE;
		cond_resched();
	}
	memcpy(to, from, bytes);
}

#endif
