// SPDX-License-Identifier: GPL-2.0
/* CPU time, less what the process does that a kernel would not have to. */
#include <linux/percpu.h>

#include "machine.h"

static DEFINE_PER_CPU(u64, paused_at);
static DEFINE_PER_CPU(u64, paused_ns);

u64 timer_now(void)
{
	return host_nanoseconds() - this_cpu_read(paused_ns);
}

void timer_pause(void)
{
	this_cpu_write(paused_at, host_nanoseconds());
}

/*
 * A reading is a system call, of which a part lies before the pause and a part after it.
 * Together they take as long as passes between two readings in a row.
 */
void timer_resume(void)
{
	u64 first = host_nanoseconds(), second = host_nanoseconds();

	this_cpu_add(paused_ns, second - this_cpu_read(paused_at) + second - first);
}
