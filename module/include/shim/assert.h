/* SPDX-License-Identifier: GPL-2.0 */
#include "internal/base.h"
#include "internal/exports.h"

/* These two must be spelled as in <linux/build_bug.h>, which may follow. */
#ifndef static_assert
#define static_assert(expr, ...) __static_assert(expr, ##__VA_ARGS__, #expr)
#define __static_assert(expr, msg, ...) _Static_assert(expr, msg)
#endif

/* C lets this header be included again with another NDEBUG. */
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
/* A failure warns, once for each place, and the code goes on. */
#define assert(condition)                                                          \
	((void)({                                                                  \
		static _Bool ptpool_shim_warned;                                   \
                                                                                   \
		if (__builtin_expect(!(condition), 0) && !ptpool_shim_warned) {    \
			ptpool_shim_warned = 1;                                    \
			ptpool_shim_assert_failed(__FILE__, __LINE__, #condition); \
		}                                                                  \
	}))
#endif
