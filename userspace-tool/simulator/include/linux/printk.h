/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_PRINTK_H
#define SIMULATOR_LINUX_PRINTK_H

#include <linux/compiler.h>

void sim_printk(const char *format, ...) __printf(1, 2);
void sim_warn(const char *file, int line, const char *format, ...) __printf(3, 4);

#define pr_fmt(format) "ptpool: " format
#define pr_err(...) sim_printk("ptpool: " __VA_ARGS__)
#define pr_warn pr_err

#define WARN(condition, ...)                                       \
	({                                                         \
		bool warn_ = (condition);                          \
		if (unlikely(warn_))                               \
			sim_warn(__FILE__, __LINE__, __VA_ARGS__); \
		warn_;                                             \
	})
#define WARN_ON(condition) WARN(condition, "%s\n", #condition)

struct ratelimit_state {
	unsigned long begin;
	int interval;
	int burst;
	int printed;
};

#define DEFINE_RATELIMIT_STATE(name, ticks, most) \
	struct ratelimit_state name = { .interval = (ticks), .burst = (most) }
#define ratelimit_state_init(state, ticks, most) \
	(*(state) = (struct ratelimit_state){ .interval = (ticks), .burst = (most) })
#define ratelimit_set_flags(state, flags) ((void)0)
bool __ratelimit(struct ratelimit_state *state);

#endif
