// SPDX-License-Identifier: GPL-2.0
#include "class.h"

/* clang-format off */
#define EIGHT(f, n) f(n), f((n) + 1), f((n) + 2), f((n) + 3), \
		    f((n) + 4), f((n) + 5), f((n) + 6), f((n) + 7)
#define FORTY_EIGHT(f, n) EIGHT(f, n), EIGHT(f, (n) + 8), EIGHT(f, (n) + 16), \
			  EIGHT(f, (n) + 24), EIGHT(f, (n) + 32), EIGHT(f, (n) + 40)

#define SMALL(n) [n] = (n)
#define ALL_SMALL [1] = PTPOOL_FIRST_CLASS, FORTY_EIGHT(SMALL, 2), EIGHT(SMALL, 50), EIGHT(SMALL, 58)

#define LAST(n) (PTPOOL_MEDIUM_SIZE(n) / PT_ALIGN)
#define FIRST(n) (LAST(n) - (8U << (n) / 8) + 1)
#define SERVES(n) [FIRST(n) ... LAST(n)] = PTPOOL_FIRST_MEDIUM_CLASS + (n)
/* A chunk that was rounded and then took 16 spare bytes belongs to the class that asked for it. */
#define TAKES(n) [FIRST(n) + !!(n) ... LAST(n) + 1] = PTPOOL_FIRST_MEDIUM_CLASS + (n)

const u8 ptpool_alloc_classes[] = { ALL_SMALL, FORTY_EIGHT(SERVES, 0) };
const u8 ptpool_free_classes[] = { ALL_SMALL, FORTY_EIGHT(TAKES, 0) };
/* clang-format on */
