/* SPDX-License-Identifier: GPL-2.0 */
#include <linux/bug.h>

/* C lets this header be included again with another NDEBUG. */
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(condition) ((void)WARN_ON_ONCE(!(condition)))
#endif
