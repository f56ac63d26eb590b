/* SPDX-License-Identifier: GPL-2.0 */
/* The calling thread's context, and the clock. */
#ifndef SIMULATOR_LINUX_SCHED_H
#define SIMULATOR_LINUX_SCHED_H

#include <linux/gfp.h>
#include <linux/kernel.h>

#define PF_MEMALLOC 0x1U
#define PF_MEMALLOC_NOFS 0x2U
#define PF_MEMALLOC_NOIO 0x4U

struct task_struct {
	unsigned int flags;
	struct mm_struct *mm;
};

/* What the kernel reaches through its per-CPU segment, at the same price of one instruction. */
struct sim_context {
	unsigned long percpu_offset;
	unsigned int cpu;
	unsigned int preempt_count;
	unsigned int rcu_depth;
	bool irqs_off;
	struct task_struct *task;
};

extern __thread struct sim_context sim_context __attribute__((tls_model("local-exec")));

#define current (sim_context.task)
#define fatal_signal_pending(task) false

#define SOFTIRQ_OFFSET 0x100U
#define HARDIRQ_OFFSET 0x10000U
#define irqs_disabled() (sim_context.irqs_off)
#define in_task() (sim_context.preempt_count < SOFTIRQ_OFFSET)
#define preemptible() (!sim_context.preempt_count && !irqs_disabled())

static __always_inline void preempt_disable(void)
{
	sim_context.preempt_count++;
	barrier();
}

static __always_inline void preempt_enable(void)
{
	barrier();
	sim_context.preempt_count--;
}

static __always_inline unsigned long sim_set_irqs_off(bool off)
{
	bool before = sim_context.irqs_off;

	barrier();
	sim_context.irqs_off = off;
	barrier();
	return before;
}

#define local_irq_save(flags) ((flags) = sim_set_irqs_off(true))
#define local_irq_restore(flags) ((void)sim_set_irqs_off(flags))
#define local_irq_disable() local_irq_restore(true)
#define local_irq_enable() local_irq_restore(false)

#define might_sleep() \
	((void)WARN(!preemptible() || sim_context.rcu_depth, "sleeping in atomic context\n"))
#define might_sleep_if(condition) ((condition) ? might_sleep() : (void)0)
#define might_alloc(gfp) might_sleep_if(gfpflags_allow_blocking(gfp))
#define cond_resched might_sleep

static inline unsigned int memalloc_flags_save(unsigned int flags)
{
	flags &= ~current->flags;
	current->flags |= flags;
	return flags;
}

#define memalloc_flags_restore(saved) ((void)(current->flags &= ~(saved)))

static inline gfp_t current_gfp_context(gfp_t gfp)
{
	if (current->flags & PF_MEMALLOC_NOIO)
		return gfp & ~(__GFP_IO | __GFP_FS);
	return current->flags & PF_MEMALLOC_NOFS ? gfp & ~__GFP_FS : gfp;
}

#define HZ 1000
#define MAX_SCHEDULE_TIMEOUT LONG_MAX
#define msecs_to_jiffies(ms) ((unsigned long)(ms))
#define time_after(a, b) ((long)((b) - (a)) < 0)
#define time_before(a, b) time_after(b, a)
#define time_after_eq(a, b) (!time_before(a, b))

extern unsigned long jiffies;

void memalloc_retry_wait(gfp_t gfp);

#endif
