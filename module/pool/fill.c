// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "fill.h"

void ptpool_fill_in_pieces(void *to, u8 value, size_t bytes)
{
	for (; bytes > PTPOOL_FILL_PIECE; bytes -= PTPOOL_FILL_PIECE) {
		memset(to, value, PTPOOL_FILL_PIECE);
		to += PTPOOL_FILL_PIECE;
		cond_resched();
	}
	memset(to, value, bytes);
}
