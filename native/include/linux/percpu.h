/* SPDX-License-Identifier: GPL-2.0 */
/* As in the kernel, a CPU's copies all lie at one offset from the per-CPU pointers. */
#ifndef NATIVE_LINUX_PERCPU_H
#define NATIVE_LINUX_PERCPU_H

#include <linux/smp.h>

extern unsigned long sim_percpu_stride;

void *__alloc_percpu_gfp(size_t size, size_t align, gfp_t gfp);
void free_percpu(void *p);
#define alloc_percpu_gfp(type, gfp) \
	((typeof(type) *)__alloc_percpu_gfp(sizeof(type), __alignof__(type), gfp))
#define alloc_percpu(type) alloc_percpu_gfp(type, GFP_KERNEL)

#define sim_shift_ptr(p, offset) ((typeof(*(p)) *)((uintptr_t)(p) + (offset)))
#define per_cpu_ptr(p, cpu) sim_shift_ptr(p, (cpu) * sim_percpu_stride)
#define this_cpu_ptr(p) sim_shift_ptr(p, sim_context.percpu_offset)
#define raw_cpu_ptr this_cpu_ptr
#define get_cpu_ptr(p) (preempt_disable(), this_cpu_ptr(p))
#define put_cpu_ptr(p) preempt_enable()

#define raw_cpu_read(x) (*this_cpu_ptr(&(x)))
#define raw_cpu_write(x, value) ((void)(raw_cpu_read(x) = (value)))
#define raw_cpu_add(x, n) ((void)(raw_cpu_read(x) += (n)))
#define raw_cpu_sub(x, n) ((void)(raw_cpu_read(x) -= (n)))
#define raw_cpu_inc(x) raw_cpu_add(x, 1)
#define raw_cpu_dec(x) raw_cpu_sub(x, 1)

#define __this_cpu_read raw_cpu_read
#define __this_cpu_write raw_cpu_write
#define __this_cpu_add raw_cpu_add
#define __this_cpu_sub raw_cpu_sub
#define __this_cpu_inc raw_cpu_inc
#define __this_cpu_dec raw_cpu_dec

#define this_cpu_read(x) READ_ONCE(raw_cpu_read(x))
#define this_cpu_write(x, value) WRITE_ONCE(raw_cpu_read(x), value)
#define this_cpu_add raw_cpu_add
#define this_cpu_sub raw_cpu_sub
#define this_cpu_inc raw_cpu_inc
#define this_cpu_dec raw_cpu_dec

#endif
