/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_COMPILER_H
#define SIMULATOR_LINUX_COMPILER_H

#include <assert.h>
#include <linux/types.h>

#define noinline __attribute__((__noinline__))
#define __aligned(bytes) __attribute__((__aligned__(bytes)))
#define __alloc_size(...) __attribute__((__alloc_size__(__VA_ARGS__)))
#define __malloc __attribute__((__malloc__))
#define __maybe_unused __attribute__((__unused__))
#define __must_check __attribute__((__warn_unused_result__))
#define __printf(text, first) __attribute__((__format__(__printf__, text, first)))

#define SMP_CACHE_BYTES 64
#define ____cacheline_aligned __aligned(SMP_CACHE_BYTES)

/* These speak to sparse, the sanitizers and the kernel's linker. */
#define __acquires(lock)
#define __init
#define __must_hold(lock)
#define __percpu
#define __releases(lock)
#define __ro_after_init
#define __user
#define data_race(x) (x)

#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define prefetchw(address) __builtin_prefetch(address, 1)
#define barrier() __asm__ __volatile__("" ::: "memory")
#define OPTIMIZER_HIDE_VAR(variable) __asm__("" : "+r"(variable))
#define READ_ONCE(x) (*(const volatile typeof(x) *)&(x))
#define WRITE_ONCE(x, value) ((void)(*(volatile typeof(x) *)&(x) = (value)))

#define _RET_IP_ ((unsigned long)__builtin_return_address(0))
#define _THIS_IP_ ((unsigned long)__func__)

#undef static_assert
#define static_assert(condition, ...) _Static_assert(condition, #condition)

/* An option that is on is defined as 1. Any other is left as its name, which is longer. */
#define SIM_TEXT(x) #x
#define IS_ENABLED(option) (sizeof(SIM_TEXT(option)) == sizeof("1"))

#define __realloc_size __alloc_size
#define DEFINE_FREE(name, type, free)             \
	static inline void __free_##name(void *p) \
	{                                         \
		type _T = *(type *)p;             \
		free;                             \
	}

#endif
