/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_MATH_H
#define SIMULATOR_LINUX_MATH_H

#include <linux/types.h>

#define SIM_PICK(a, b, op, x, y)     \
	({                           \
		__auto_type x = (a); \
		__auto_type y = (b); \
		x op y ? x : y;      \
	})
#define SIM_PICK_NAMED(a, b, op, id) SIM_PICK(a, b, op, left_##id, right_##id)
#define SIM_PICK_ONCE(a, b, op, id) SIM_PICK_NAMED(a, b, op, id)
#define min(a, b) SIM_PICK_ONCE(a, b, <, __COUNTER__)
#define max(a, b) SIM_PICK_ONCE(a, b, >, __COUNTER__)
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))
#define clamp(x, low, high) min(max(x, low), high)
#define clamp_t(type, x, low, high) min_t(type, max_t(type, x, low), high)
#define min_not_zero(a, b)                       \
	({                                       \
		__auto_type a_ = (a);            \
		__auto_type b_ = (b);            \
		a_ &&b_ ? min(a_, b_) : a_ | b_; \
	})
#define swap(a, b)                          \
	({                                  \
		__auto_type swapped_ = (a); \
		(a) = (b);                  \
		(b) = swapped_;             \
	})

#define round_down(x, to) ((x) & ~((typeof(x))(to) - 1))
#define round_up(x, to) ((((x) - 1) | ((typeof(x))(to) - 1)) + 1)
#define ALIGN round_up
#define ALIGN_DOWN round_down
#define PTR_ALIGN_DOWN(p, to) ((typeof(p))ALIGN_DOWN((unsigned long)(p), to))
#define IS_ALIGNED(x, to) (!((x) & ((typeof(x))(to) - 1)))
#define DIV_ROUND_UP(n, d) (((n) + (d) - 1) / (d))

#endif
