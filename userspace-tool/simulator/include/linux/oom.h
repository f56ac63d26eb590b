/* SPDX-License-Identifier: GPL-2.0 */
/* The simulated machine never runs out of memory as a whole. */
#ifndef SIMULATOR_LINUX_OOM_H
#define SIMULATOR_LINUX_OOM_H

#define NOTIFY_DONE 0
#define DEFAULT_RATELIMIT_INTERVAL (5 * HZ)
#define DEFAULT_RATELIMIT_BURST 10

struct notifier_block {
	int (*notifier_call)(struct notifier_block *block, unsigned long action, void *data);
};

#define register_oom_notifier(block) ((void)(block), 0)
#define unregister_oom_notifier(block) ((void)(block))

#endif
