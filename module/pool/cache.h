/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_CACHE_H
#define PTPOOL_POOL_CACHE_H

#include "arena.h"

/*
 * A cache is guarded by preemption off and a flag that interrupts respect: one
 * that finds the flag set goes to the arenas instead. That is cheaper than turning
 * interrupts off, and is the same on PREEMPT_RT, as the sections are short and
 * take no lock. With preemption off, heaps can be looked up too.
 */
static __always_inline bool ptpool_cache_trylock(struct ptpool_cpu *local)
{
	if (unlikely(local->busy))
		return false;
	local->busy = true;
	barrier();
	return true;
}

static __always_inline void ptpool_cache_unlock(struct ptpool_cpu *local)
{
	barrier();
	local->busy = false;
}

/* Return: this CPU's state with its cache locked, or NULL in an interrupt that must not touch it. */
static __always_inline struct ptpool_cpu *ptpool_cache_get(struct ptpool *pool)
{
	struct ptpool_cpu *local = get_cpu_ptr(pool->cpus);

	if (ptpool_cache_trylock(local))
		return local;
	put_cpu_ptr(pool->cpus);
	return NULL;
}

static __always_inline void ptpool_cache_put(struct ptpool_cpu *local)
{
	ptpool_cache_unlock(local);
	preempt_enable();
}

/*
 * Look up the magazine for @size, in a table of @count @classes. Distributions turn
 * UBSAN_BOUNDS on, and its call would have every hit save most registers. So its tests
 * are made here, and an index that fails them is a miss, whose own lookup is reported.
 */
static __always_inline bool ptpool_find_magazine(struct ptpool_cpu *local, const u8 *classes,
						 size_t count, size_t size,
						 struct pt_magazine **magazine)
{
	size_t class;

	if (IS_ENABLED(CONFIG_UBSAN_BOUNDS) && unlikely(size / PT_ALIGN >= count))
		return false;
	class = classes[size / PT_ALIGN];
	if (IS_ENABLED(CONFIG_UBSAN_BOUNDS) && unlikely(class >= PT_NR_CLASSES))
		return false;
	*magazine = local->cache.magazines + class;
	/* The compiler would otherwise keep the class as well, and run out of registers. */
	OPTIMIZER_HIDE_VAR(*magazine);
	return true;
}

/* Return: a live chunk for a block of @bytes from this CPU's cache, or NULL. */
static __always_inline struct pt_chunk *ptpool_cache_pop(struct ptpool *pool, size_t bytes)
{
	struct ptpool_cpu *local = get_cpu_ptr(pool->cpus);

	if (ptpool_cache_trylock(local)) {
		struct pt_chunk *chunk = NULL;
		struct pt_magazine *magazine;

		if (ptpool_find_magazine(local, pt_alloc_classes, ARRAY_SIZE(pt_alloc_classes),
					 bytes + PT_HEADER + PT_ALIGN - 1, &magazine))
			chunk = pt_magazine_pop(&pool->space, magazine, bytes, PT_LIVE);

		/* Leaving here spares a hit a second test. */
		if (likely(chunk)) {
			ptpool_cache_put(local);
			return chunk;
		}
		ptpool_cache_unlock(local);
	}
	put_cpu_ptr(pool->cpus);
	return NULL;
}

/* Cache a claimed chunk of @size, if there is room. Preemption is off. */
static __always_inline bool ptpool_cache_push(struct ptpool *pool, struct pt_chunk *chunk, u32 size)
{
	struct ptpool_cpu *local = this_cpu_ptr(pool->cpus);
	struct pt_magazine *magazine;

	if (!ptpool_cache_trylock(local))
		return false;
	if (ptpool_find_magazine(local, pt_free_classes, ARRAY_SIZE(pt_free_classes), size,
				 &magazine) &&
	    likely(pt_magazine_push(&pool->space, magazine, chunk, size))) {
		ptpool_cache_unlock(local);
		return true;
	}
	ptpool_cache_unlock(local);
	return false;
}

void ptpool_update_gate(struct ptpool *pool);
void ptpool_set_shortage(struct ptpool *pool, bool shortage);

/* These tell @request, which may be NULL, what an arena has done for it. */
struct pt_chunk *ptpool_cache_miss(struct ptpool_arena *arena, u32 size, enum pt_effort effort,
				   unsigned long caller, struct ptpool_request *request)
	__releases(&arena->lock);
void ptpool_cache_overflow(struct pt_heap *heap, struct pt_chunk *chunk, unsigned long caller,
			   struct ptpool_request *request);

struct ptpool_arena *ptpool_cache_flush_larger(struct ptpool_arena *arena, u32 size,
					       unsigned long caller);
void ptpool_free_flushed(struct ptpool *pool, struct pt_flush *flush, unsigned long caller);

#endif
