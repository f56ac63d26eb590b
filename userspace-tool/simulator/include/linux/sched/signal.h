/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_SCHED_SIGNAL_H
#define SIMULATOR_LINUX_SCHED_SIGNAL_H

#include <linux/mm.h>
#include <unistd.h>

#define task_tgid_nr(task) getpid()

#endif
