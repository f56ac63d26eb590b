/* SPDX-License-Identifier: GPL-2.0 */
/* Real atomics, so that threads can share a pool and the clock sees their price. */
#ifndef SIMULATOR_LINUX_ATOMIC_H
#define SIMULATOR_LINUX_ATOMIC_H

#include <linux/compiler.h>

#define smp_rmb() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define smp_wmb() __atomic_thread_fence(__ATOMIC_RELEASE)
#define smp_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define smp_store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)

#define xchg(p, value) ({ __atomic_exchange_n(p, value, __ATOMIC_SEQ_CST); })
#define cmpxchg(p, old, value) ({ __sync_val_compare_and_swap(p, old, value); })
#define try_cmpxchg(p, old, value) \
	__atomic_compare_exchange_n(p, old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)

typedef struct {
	int counter;
} atomic_t;
typedef struct {
	long counter;
} atomic_long_t;
typedef struct {
	s64 counter __aligned(8);
} atomic64_t;

#define atomic_read(a) __atomic_load_n(&(a)->counter, __ATOMIC_RELAXED)
#define atomic_read_acquire(a) smp_load_acquire(&(a)->counter)
#define atomic_set(a, value) __atomic_store_n(&(a)->counter, value, __ATOMIC_RELAXED)
#define atomic_try_cmpxchg(a, old, value) try_cmpxchg(&(a)->counter, old, value)
#define atomic_add_return(n, a) __atomic_add_fetch(&(a)->counter, n, __ATOMIC_SEQ_CST)
#define atomic_sub_return(n, a) __atomic_sub_fetch(&(a)->counter, n, __ATOMIC_SEQ_CST)
#define atomic_inc_return(a) atomic_add_return(1, a)
#define atomic_dec_return(a) atomic_sub_return(1, a)
#define atomic_add(n, a) ((void)atomic_add_return(n, a))
#define atomic_sub(n, a) ((void)atomic_sub_return(n, a))
#define atomic_inc(a) atomic_add(1, a)
#define atomic_dec(a) atomic_sub(1, a)
#define atomic_fetch_or(bits, a) __atomic_fetch_or(&(a)->counter, bits, __ATOMIC_SEQ_CST)
#define atomic_fetch_andnot(bits, a) __atomic_fetch_and(&(a)->counter, ~(bits), __ATOMIC_SEQ_CST)

#define atomic_long_read atomic_read
#define atomic_long_read_acquire atomic_read_acquire
#define atomic_long_dec_return_release atomic_dec_return
#define atomic_long_set atomic_set
#define atomic_long_try_cmpxchg atomic_try_cmpxchg
#define atomic_long_sub atomic_sub
#define atomic_long_inc atomic_inc
#define atomic64_inc_return atomic_inc_return

#endif
