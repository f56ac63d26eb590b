/* SPDX-License-Identifier: GPL-2.0 */
/* Filling and copying blocks, which may be gigabytes long. */
#ifndef PTPOOL_POOL_FILL_H
#define PTPOOL_POOL_FILL_H

#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/string.h>

#define PTPOOL_FILL_PIECE SZ_4M

static inline void ptpool_fill(void *to, u8 value, size_t bytes, bool may_sleep)
{
	for (; may_sleep && bytes > PTPOOL_FILL_PIECE; bytes -= PTPOOL_FILL_PIECE) {
		memset(to, value, PTPOOL_FILL_PIECE);
		to += PTPOOL_FILL_PIECE;
		cond_resched();
	}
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
