/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_MAGAZINE_H
#define PTPOOL_POOL_MAGAZINE_H

/**
 * DOC: Magazines
 *
 * A CPU's cache has a magazine for each size class: a stack of freed chunks, in an
 * array outside the heaps. They count as used, and may belong to any arena of the
 * pool. A request takes the newest chunk of its class if that is large enough.
 *
 * No pointer is read from a freed block. Its first bytes get a stamp instead, which
 * shows a write after the free, and its tag says PT_CACHED, which refuses a second free.
 *
 * A cache is guarded by preemption off and the flag local->busy, which interrupts
 * respect: one that finds it set goes to the arenas instead. That is cheaper than
 * turning interrupts off, and is the same on PREEMPT_RT, as the sections are short
 * and take no lock. Another CPU reaches a cache by borrowing all of it: see drain.c.
 */

#include <linux/prefetch.h>

#include "class.h"
#include "pool.h"

#define PTPOOL_STAMP (~0UL / 0xff * POISON_FREE)

/* A pop prefetches the chunk this far down, so each array starts with as many unused slots. */
#define PTPOOL_PREFETCH_SLOTS 2U

/* Zeroed, it is both empty and full. */
struct ptpool_magazine {
	struct pt_chunk **chunks;
	u32 count;
	u32 limit;
};

/* What the slow paths have seen of a class. */
struct ptpool_class_history {
	u16 flushed; /* chunks that found no room, and that no miss has come back for yet */
	u16 largest; /* in units of PT_ALIGN, of the requests that have missed */
	u16 missed_at; /* the cache's medium_misses at its latest miss */
	u8 misses; /* in a row */
	bool rounds; /* a request has met a chunk that was too small */
	bool outgrown; /* the array has been full */
};

struct ptpool_cache {
	long room; /* the budget, less the bytes in the magazines */
	size_t budget;
	size_t growth_budget; /* beyond the least, what it may hold while its arena grows */
	struct ptpool_magazine magazines[PTPOOL_NR_CLASSES];
	struct ptpool_batch *batch; /* chunks on their way to another CPU: see depot.h */
	size_t batch_bytes;
	u16 medium_misses; /* wraps */
	bool used; /* it has missed or overflowed since the last tick */
	u8 next_victim; /* the class that makes room next */
	struct ptpool_class_history history[PTPOOL_NR_CLASSES];
	struct rcu_head rcu;
};

/* All zeroes, and never written. It spares the fast paths a test. */
extern struct ptpool_cache ptpool_no_cache;

/* Preemption is off. Return: this CPU's cache, locked; or NULL in an interrupt that found it so. */
static __always_inline struct ptpool_cache *ptpool_cache_trylock(struct ptpool_cpu *local)
{
	struct ptpool_cache *cache;

	if (unlikely(local->busy))
		return NULL;
	local->busy = true;
	barrier();
	cache = READ_ONCE(local->cache);
	/* Spares every caller a test that the kernel's compiler flags would keep. */
	if (!cache)
		__builtin_unreachable();
	return cache;
}

static __always_inline void ptpool_cache_unlock(struct ptpool_cpu *local)
{
	barrier();
	local->busy = false;
}

static __always_inline void ptpool_stamp(struct pt_chunk *chunk)
{
	chunk->stamp[0] = PTPOOL_STAMP;
	chunk->stamp[1] = PTPOOL_STAMP;
}

static __always_inline bool ptpool_has_stamp(const struct pt_chunk *chunk)
{
	return chunk->stamp[0] == PTPOOL_STAMP && chunk->stamp[1] == PTPOOL_STAMP;
}

/* What is wrong with a chunk in a cache or a depot. A write to it is reported as to a link. */
static inline enum pt_fault ptpool_cached_fault(const struct ptpool *pool,
						const struct pt_chunk *chunk)
{
	if (!pt_chunk_is(pool->space.tag_key, chunk, pt_chunk_size(chunk), PT_CACHED))
		return PT_FAULT_HEADER;
	return ptpool_has_stamp(chunk) ? PT_FAULT_NONE : PT_FAULT_LINK;
}

/* Add a claimed and stamped chunk of @size. Return: false if there is no room. */
static __always_inline bool ptpool_magazine_push(struct ptpool_cache *cache, struct pt_chunk *chunk,
						 size_t size)
{
	struct ptpool_magazine *magazine = cache->magazines + ptpool_free_class(size);
	long room = cache->room - size;
	size_t count = magazine->count;

	if (unlikely(count == magazine->limit || room < 0))
		return false;
	cache->room = room;
	magazine->chunks[count] = chunk;
	magazine->count = count + 1;
	return true;
}

/* Return: the newest chunk for @bytes, now live; or NULL if it is missing, damaged or too small. */
static __always_inline struct pt_chunk *
ptpool_magazine_pop(const struct ptpool *pool, struct ptpool_cache *cache, size_t bytes)
{
	struct ptpool_magazine *magazine = cache->magazines +
					   ptpool_alloc_class(bytes + PT_HEADER + PT_ALIGN - 1);
	size_t count = magazine->count, size;
	struct pt_chunk **slot, *chunk;
	u32 tag;

	if (unlikely(!count))
		return NULL;
	slot = magazine->chunks + count - 1;
	chunk = *slot;
	if (!chunk)
		__builtin_unreachable();
	prefetchw((char *)*(slot - PTPOOL_PREFETCH_SLOTS) + PT_HEADER);
	size = pt_chunk_size(chunk);
	/* Stop the compiler from keeping 32-bit and 64-bit copies of size. */
	OPTIMIZER_HIDE_VAR(size);
	tag = pt_tag(pool->space.tag_key, chunk, size, PT_LIVE);
	if (unlikely(size - PT_HEADER < bytes || !ptpool_has_stamp(chunk) ||
		     READ_ONCE(chunk->tag) != pt_retag(tag, PT_LIVE, PT_CACHED)))
		return NULL;
	WRITE_ONCE(chunk->tag, tag);
	magazine->count = count - 1;
	cache->room += size;
	return chunk;
}

/* Return: a live chunk from this CPU's cache, or NULL. @bytes is within pool->fast_path_max. */
static __always_inline struct pt_chunk *ptpool_cache_pop(struct ptpool *pool, size_t bytes)
{
	struct ptpool_cpu *local = get_cpu_ptr(pool->cpus);
	struct ptpool_cache *cache = ptpool_cache_trylock(local);

	if (likely(cache)) {
		struct pt_chunk *chunk = ptpool_magazine_pop(pool, cache, bytes);

		/* Leaving here spares a hit a second test. */
		if (likely(chunk)) {
			ptpool_cache_unlock(local);
			put_cpu_ptr(pool->cpus);
			return chunk;
		}
		ptpool_cache_unlock(local);
	}
	put_cpu_ptr(pool->cpus);
	return NULL;
}

/* Cache a claimed and stamped chunk of @size, if there is room. Preemption is off. */
static __always_inline bool ptpool_cache_push(struct ptpool *pool, struct pt_chunk *chunk,
					      size_t size)
{
	struct ptpool_cpu *local = this_cpu_ptr(pool->cpus);
	struct ptpool_cache *cache = ptpool_cache_trylock(local);

	if (unlikely(!cache))
		return false;
	if (likely(ptpool_magazine_push(cache, chunk, size))) {
		ptpool_cache_unlock(local);
		return true;
	}
	ptpool_cache_unlock(local);
	return false;
}

#endif
