/* SPDX-License-Identifier: GPL-2.0 */
/* As in the kernel, a CPU's copies all lie at one offset from the per-CPU pointers. */
#ifndef SIMULATOR_LINUX_PERCPU_H
#define SIMULATOR_LINUX_PERCPU_H

#include <linux/smp.h>

extern unsigned long sim_percpu_stride;

void *__alloc_percpu_gfp(size_t size, size_t align, gfp_t gfp);
void free_percpu(void *p);

#define sim_shift_ptr(p, offset) ((typeof(*(p)) *)((uintptr_t)(p) + (offset)))
#define per_cpu_ptr(p, cpu) sim_shift_ptr(p, (cpu) * sim_percpu_stride)
#define this_cpu_ptr(p) sim_shift_ptr(p, sim_context.percpu_offset)
#define get_cpu_ptr(p) (preempt_disable(), this_cpu_ptr(p))
#define put_cpu_ptr(p) preempt_enable()

#define raw_cpu_read(x) (*this_cpu_ptr(&(x)))

#define this_cpu_read(x) READ_ONCE(raw_cpu_read(x))
#define this_cpu_write(x, value) WRITE_ONCE(raw_cpu_read(x), value)

#endif
