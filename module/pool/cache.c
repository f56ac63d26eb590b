// SPDX-License-Identifier: GPL-2.0
/**
 * DOC: The cache's budget
 *
 * A cache holds at most its budget, which starts small. A chunk that finds no room is
 * flushed to its arena, and its class counts that. When the class later misses, the
 * flush has proved a mistake, and the budget grows by what the miss has to fetch. So a
 * ring of packets soon earns what it cycles through, while one burst of frees earns
 * nothing and is merged as it comes. A magazine's array grows in the same way. It does
 * so at a miss, when it is empty, and so is never copied.
 *
 * Caching free memory costs nothing, but growing the arena for it does. So a part of what
 * is earned also goes to a growth budget, which each new heap halves. Only a load that
 * repeats for long without growing, such as that ring, can keep its cache while it grows.
 */
#include <linux/kmemleak.h>
#include <linux/slab.h>

#include "affinity.h"
#include "cache.h"
#include "depot.h"
#include "policy.h"

struct ptpool_cache ptpool_no_cache __ro_after_init;

/* The fast paths are off while every call needs a closer look. pool->lock is held. */
void ptpool_update_fast_paths(struct ptpool *pool)
{
	bool on = pool->caching && !pool->caches_disabled && !pool->fail_nth;

	WRITE_ONCE(pool->fast_path_max,
		   on ? min_t(size_t, pool->max_request, PTPOOL_MAX_CACHED_REQUEST) : 0);
}

/* After a failure, and until the next tick, what is freed goes where any CPU can have it. */
void ptpool_set_caches_disabled(struct ptpool *pool, bool disabled)
{
	unsigned long flags;

	if (READ_ONCE(pool->caches_disabled) == disabled)
		return;
	spin_lock_irqsave(&pool->lock, flags);
	WRITE_ONCE(pool->caches_disabled, disabled);
	ptpool_update_fast_paths(pool);
	spin_unlock_irqrestore(&pool->lock, flags);
	if (disabled)
		ptpool_start_tick(pool);
}

/* Return: this CPU's cache, locked, with preemption off; or NULL if it has none to use now. */
static __always_inline struct ptpool_cache *get_cache(struct ptpool *pool)
{
	struct ptpool_cpu *local = get_cpu_ptr(pool->cpus);
	struct ptpool_cache *cache = ptpool_cache_trylock(local);

	if (likely(cache && cache != &ptpool_no_cache)) {
		cache->used = true;
		return cache;
	}
	if (cache)
		ptpool_cache_unlock(local);
	put_cpu_ptr(pool->cpus);
	return NULL;
}

static __always_inline void put_cache(struct ptpool *pool)
{
	ptpool_cache_unlock(this_cpu_ptr(pool->cpus));
	put_cpu_ptr(pool->cpus);
}

/* The pool works without a cache, so its memory is never worth much effort. */
static void *alloc_for_cache(struct ptpool *pool, size_t bytes, gfp_t gfp)
{
	gfp = (gfp & (GFP_KERNEL | __GFP_ZERO)) | __GFP_NORETRY | __GFP_NOMEMALLOC;
	return ptpool_backing_alloc(&pool->backing, bytes, gfp, NUMA_NO_NODE);
}

static void free_array(struct pt_chunk **chunks)
{
	if (chunks)
		kfree(chunks - PTPOOL_PREFETCH_SLOTS);
}

/* Nobody else can reach @cache but to read its counters. Any chunks in it are forgotten. */
void ptpool_cache_free(struct ptpool_cache *cache)
{
	for (size_t class = 0; class < PTPOOL_NR_CLASSES; ++class)
		free_array(cache->magazines[class].chunks);
	kfree(cache->batch);
	kvfree_rcu(cache, rcu);
}

static noinline void create_cache(struct ptpool_arena *arena, gfp_t gfp)
{
	struct ptpool *pool = arena->pool;
	struct ptpool_cache *cache = alloc_for_cache(pool, sizeof(*cache), gfp | __GFP_ZERO);
	struct ptpool_cpu *local;

	if (!cache)
		return;
	cache->budget = min_t(size_t, ptpool_thresholds.min_budget, ptpool_max_budget(arena));
	cache->room = cache->budget;
	local = get_cpu_ptr(pool->cpus);
	if (!cmpxchg(&local->own_cache, NULL, cache)) {
		/* The exchange orders this before the test of the tick's bit. */
		xchg(&local->cache, cache);
		cache = NULL;
	}
	put_cpu_ptr(pool->cpus);
	kfree(cache);
	ptpool_need_tick(pool);
}

static __always_inline struct ptpool_cache *get_or_create_cache(struct ptpool_arena *arena,
								gfp_t gfp)
{
	if (unlikely(!this_cpu_read(arena->pool->cpus->own_cache)))
		create_cache(arena, gfp);
	return get_cache(arena->pool);
}

/* Give the empty magazine of @class an array of @slots. The task may have moved to another CPU. */
static noinline void replace_array(struct ptpool *pool, size_t class, u32 slots, gfp_t gfp)
{
	struct pt_chunk **chunks = alloc_for_cache(pool, slots * sizeof(*chunks),
						   gfp & ~__GFP_ZERO);
	struct ptpool_cache *cache;

	if (!chunks)
		return;
	/* A chunk's address lies in the block before it, and would hide a leak of that. */
	kmemleak_no_scan(chunks);
	/* A prefetch of an unmapped address would walk the page tables. */
	for (unsigned int i = 0; i < PTPOOL_PREFETCH_SLOTS; i++)
		chunks[i] = (struct pt_chunk *)chunks;
	chunks += PTPOOL_PREFETCH_SLOTS;
	cache = get_cache(pool);
	if (cache) {
		struct ptpool_magazine *magazine = &cache->magazines[class];

		if (!magazine->count && magazine->limit < slots - PTPOOL_PREFETCH_SLOTS) {
			swap(magazine->chunks, chunks);
			magazine->limit = slots - PTPOOL_PREFETCH_SLOTS;
		}
		put_cache(pool);
	}
	free_array(chunks);
}

static noinline void ensure_array(struct ptpool *pool, size_t class, gfp_t gfp)
{
	struct ptpool_cache *cache = get_cache(pool);
	bool missing;

	if (!cache)
		return;
	missing = !cache->magazines[class].limit;
	put_cache(pool);
	if (missing)
		replace_array(pool, class, ptpool_thresholds.min_slots, gfp);
}

/*
 * A chunk that has taken 16 spare bytes, or that the slow path has not rounded up, may be freed to
 * another class than its request's. Without an array there it would go back to its hole, and the
 * same request would miss and find it again for ever.
 */
static __always_inline void prepare_free_class(struct ptpool *pool, const struct pt_chunk *chunk,
					       size_t request_class, gfp_t gfp)
{
	size_t class = ptpool_free_class(pt_chunk_size(chunk));

	if (unlikely(class != request_class))
		ensure_array(pool, class, gfp);
}

static void note_flush(struct ptpool_cache *cache, size_t class)
{
	struct ptpool_class_history *history = &cache->history[class];
	const struct ptpool_magazine *magazine = &cache->magazines[class];

	history->flushed += history->flushed < U16_MAX;
	history->outgrown |= magazine->limit && magazine->count == magazine->limit;
	history->misses = 0;
}

/* What a miss has learnt under the cache's lock. */
struct miss {
	size_t class;
	u32 size; /* to ask of the arena */
	u32 slots; /* of the array that the magazine should get, or 0 */
	u32 ahead; /* chunks to fetch besides the one */
	struct ptpool_batch *batch; /* this CPU's own, which it now has a use for */
};

/* Each miss in a row fetches twice as many small chunks ahead, so a rare size wastes nothing. */
static u32 chunks_ahead(struct ptpool_class_history *history, size_t class)
{
	u32 ahead = (1U << history->misses) / 4;

	if (!ptpool_class_is_small(class))
		return 0;
	history->misses += ahead < ptpool_thresholds.max_refill_chunks;
	return ahead > 1 ? min(ahead, ptpool_thresholds.refill_bytes / ptpool_class_size(class)) :
			   ahead;
}

/* Return: what this CPU may keep cached while its arena grows. */
size_t ptpool_cache_growth_budget(struct ptpool *pool)
{
	struct ptpool_cache *cache = get_cache(pool);
	size_t budget;

	if (!cache)
		return 0;
	budget = ptpool_thresholds.min_budget + cache->growth_budget;
	put_cache(pool);
	return budget;
}

/* The slow path has served @request with @chunk. */
void ptpool_cache_note_slow_alloc(struct ptpool *pool, const struct ptpool_request *request,
				  const struct pt_chunk *chunk)
{
	struct ptpool_cache *cache = get_cache(pool);

	if (!cache)
		return;
	/* A load that is growing may not come back for what is cached. */
	if (request->effects & PTPOOL_DID_GROW)
		cache->growth_budget -= cache->growth_budget / ptpool_thresholds.growth_divisor;
	put_cache(pool);
	if (pt_chunk_size(chunk) < PTPOOL_MAX_CACHED_CHUNK)
		prepare_free_class(pool, chunk, ptpool_alloc_class(request->chunk_size),
				   request->gfp);
}

static void earn_budget(const struct ptpool_arena *arena, struct ptpool_cache *cache,
			const struct miss *miss)
{
	struct ptpool_class_history *history = &cache->history[miss->class];
	u32 chunks = min_t(u32, history->flushed, miss->ahead + 1), bytes = chunks * miss->size;
	size_t budget = min(cache->budget + bytes, ptpool_max_budget(arena));

	history->flushed -= chunks;
	cache->room += budget - cache->budget;
	cache->budget = budget;
	cache->growth_budget = min(cache->growth_budget + bytes / ptpool_thresholds.earn_divisor,
				   ptpool_max_growth_budget(arena));
}

static u32 slots_wanted(struct ptpool_cache *cache, size_t class)
{
	u32 limit = cache->magazines[class].limit, slots = limit + PTPOOL_PREFETCH_SLOTS;

	if (!limit)
		return ptpool_thresholds.min_slots;
	if (!cache->history[class].outgrown || slots == ptpool_thresholds.max_slots)
		return 0;
	cache->history[class].outgrown = false;
	return slots * ptpool_thresholds.slots_factor;
}

/*
 * A chunk that is too small for a request of its medium class is of little use, and so is the hole
 * that it leaves. A class therefore rounds up to the largest size that it has missed, once that has
 * happened. One that takes a large share of the misses does so from the start: records of nearly
 * one size then fit each other's chunks, and blocks of widely spread sizes are still packed tight.
 */
static void note_size(struct ptpool_cache *cache, struct miss *miss)
{
	struct ptpool_class_history *history = &cache->history[miss->class];
	u16 since = ++cache->medium_misses - history->missed_at;
	bool too_small = cache->magazines[miss->class].count;
	u32 size = miss->size;

	history->missed_at = cache->medium_misses;
	history->largest = max_t(u32, history->largest, size / PT_ALIGN);
	history->rounds |= too_small;
	if (history->rounds || since <= ptpool_thresholds.busy_class_misses)
		size = history->largest * PT_ALIGN;
	/* The smallest size of a medium class would be freed to the class below. */
	miss->size = ptpool_free_class(size) == miss->class ? size : size + PT_ALIGN;
}

static void note_miss(const struct ptpool_arena *arena, struct ptpool_cache *cache,
		      struct miss *miss, struct ptpool_flush *flush)
{
	struct ptpool_class_history *history = &cache->history[miss->class];

	if (!ptpool_class_is_small(miss->class))
		note_size(cache, miss);
	if (cache->magazines[miss->class].count) {
		ptpool_flush_newest(cache, miss->class, flush);
	} else {
		miss->slots = slots_wanted(cache, miss->class);
		miss->ahead = chunks_ahead(history, miss->class);
		if (history->flushed)
			earn_budget(arena, cache, miss);
	}
	swap(miss->batch, cache->batch);
	cache->batch_bytes = 0;
}

/* Sort @batch into the magazines, as far as @flush can take the rest, and try for @bytes again. */
static struct pt_chunk *pop_from_batch(struct ptpool *pool, struct ptpool_batch *batch,
				       size_t bytes, struct ptpool_flush *flush)
{
	struct ptpool_cache *cache = get_cache(pool);
	struct pt_chunk *chunk;
	u32 size;

	if (!cache)
		return NULL;
	while (batch->count && !ptpool_flush_is_full(flush)) {
		chunk = ptpool_batch_pop(batch, &size);
		prefetchw(&chunk->tag);
		if (likely(ptpool_magazine_push(cache, chunk, size)))
			continue;
		note_flush(cache, ptpool_free_class(size));
		flush->chunks[flush->count++] = chunk;
	}
	chunk = ptpool_magazine_pop(pool, cache, bytes);
	put_cache(pool);
	return chunk;
}

static noinline struct pt_chunk *alloc_from_batches(struct ptpool_arena *arena,
						    struct ptpool_batch *batch,
						    const struct ptpool_request *request,
						    struct ptpool_flush *flush)
{
	struct pt_chunk *chunk = NULL;

	for (unsigned int i = 0; i < PTPOOL_DEPOT_TRIES; i++, batch = NULL) {
		batch = batch ?: ptpool_depot_get(arena, true, request->caller);
		if (!batch)
			break;
		chunk = pop_from_batch(arena->pool, batch, request->size, flush);
		ptpool_depot_put(batch, request->caller);
		if (chunk || ptpool_flush_is_full(flush))
			break;
	}
	return chunk;
}

/*
 * The locked @arena has just served @miss with @served. Add what further calls would get without
 * a search. This may exceed the budget, by little, until the next frees have made room.
 */
static void refill(struct ptpool_arena *arena, struct pt_chunk *served, const struct miss *miss)
{
	bool from_top = pt_chunk_at(served, pt_chunk_size(served)) == arena->core.top;
	struct ptpool_cache *cache = get_cache(arena->pool);
	struct ptpool_magazine *magazine;
	unsigned int wanted;

	if (!cache)
		return;
	magazine = &cache->magazines[miss->class];
	wanted = min(miss->ahead, magazine->limit - magazine->count);
	for (unsigned int runs = 0; wanted && runs < PTPOOL_REFILL_RUNS; runs++) {
		unsigned int count = wanted;
		struct pt_chunk *run = pt_alloc_run(&arena->core, miss->size, from_top, &count);

		if (!run)
			break;
		wanted -= count;
		cache->room -= count * miss->size;
		/* The last is pushed first, so that they are handed out in address order. */
		while (count--) {
			struct pt_chunk *chunk = pt_chunk_at(run, count * miss->size);

			pt_hold(chunk);
			ptpool_stamp(chunk);
			magazine->chunks[magazine->count++] = chunk;
		}
	}
	put_cache(arena->pool);
}

static struct pt_chunk *alloc_from_arena(struct ptpool_arena *arena, const struct miss *miss,
					 struct ptpool_request *request, struct ptpool_flush *flush)
{
	struct pt_chunk *chunk;

	ptpool_arena_lock(arena);
	ptpool_arena_note_user(arena);
	if (flush->count) {
		ptpool_free_flushed_in(arena, flush);
		arena->core.effects = 0;
	}
	chunk = pt_alloc(&arena->core, miss->size, ptpool_usual_effort(request));
	ptpool_arena_explain(arena, request);
	if (chunk && miss->ahead)
		refill(arena, chunk, miss);
	ptpool_arena_unlock_and_tick(arena, request->caller);
	return chunk;
}

/* Serve a size that has a class from this CPU's cache, the depot, or the heaps in use in @arena. */
struct pt_chunk *ptpool_cache_alloc(struct ptpool_arena *arena, struct ptpool_request *request)
{
	struct miss miss = { ptpool_alloc_class(request->chunk_size), request->chunk_size };
	struct ptpool_cache *cache = get_or_create_cache(arena, request->gfp);
	struct pt_chunk *chunk = NULL;
	struct ptpool_flush flush;

	flush.count = 0;
	request->step = PTPOOL_STEP_CACHE;
	if (likely(cache)) {
		chunk = ptpool_magazine_pop(arena->pool, cache, request->size);
		if (!chunk)
			note_miss(arena, cache, &miss, &flush);
		put_cache(arena->pool);
	}
	if (unlikely(miss.slots))
		replace_array(arena->pool, miss.class, miss.slots, request->gfp);
	if (cache && !chunk && (miss.batch || ptpool_depot_has_batch(arena)))
		chunk = alloc_from_batches(arena, miss.batch, request, &flush);
	if (!chunk)
		chunk = alloc_from_arena(arena, &miss, request, &flush);
	if (chunk)
		prepare_free_class(arena->pool, chunk, miss.class, request->gfp);
	if (unlikely(flush.count))
		ptpool_free_flushed(&flush, request->caller);
	return chunk;
}

/* Add @chunk to this CPU's batch, which @spare becomes if there is none. Return: false if not. */
static bool add_to_batch(struct ptpool *pool, struct pt_chunk *chunk, struct ptpool_batch **spare,
			 unsigned long caller)
{
	struct ptpool_cache *cache = get_cache(pool);
	struct ptpool_batch *batch, *full = NULL;
	u32 size = pt_chunk_size(chunk);

	if (!cache)
		return false;
	if (!cache->batch)
		swap(cache->batch, *spare);
	batch = cache->batch;
	if (batch) {
		*(batch->chunks + batch->count) = chunk;
		*(batch->units + batch->count++) = size / PT_ALIGN;
		batch->bytes += size;
		if (batch->count == PTPOOL_BATCH_CHUNKS ||
		    batch->bytes >= ptpool_thresholds.batch_bytes)
			swap(full, cache->batch);
		cache->batch_bytes = full ? 0 : batch->bytes;
	}
	put_cache(pool);
	if (full)
		ptpool_depot_put(full, caller);
	return batch;
}

/* Start a claimed chunk on its way to the CPU that allocates from its @arena. */
static bool send_chunk(struct ptpool_arena *arena, struct pt_chunk *chunk, unsigned long caller)
{
	struct ptpool_batch *spare = NULL;
	bool sent;

	if (likely(add_to_batch(arena->pool, chunk, &spare, caller)))
		return true;
	if (!this_cpu_read(arena->pool->cpus->own_cache))
		create_cache(arena, 0);
	spare = ptpool_batch_create(arena);
	sent = spare && add_to_batch(arena->pool, chunk, &spare, caller);
	kfree(spare);
	return sent;
}

static void flush_from_class(struct ptpool_cache *cache, size_t class, long room,
			     struct ptpool_flush *flush)
{
	while (cache->magazines[class].count && cache->room < room &&
	       !ptpool_flush_is_full(flush)) {
		note_flush(cache, class);
		ptpool_flush_newest(cache, class, flush);
	}
}

/* The classes take turns to make room, so that those which have gone quiet fall empty. */
static size_t next_victim(struct ptpool_cache *cache, size_t otherwise)
{
	for (unsigned int tries = 0; tries < PTPOOL_VICTIM_TRIES; tries++) {
		cache->next_victim = (cache->next_victim ?: PTPOOL_NR_CLASSES) - 1;
		if (cache->magazines[cache->next_victim].count)
			return cache->next_victim;
	}
	return otherwise;
}

/*
 * Return: whether @chunk has found room, for which others may have moved to @flush. More frees
 * tend to follow, so this makes room for several small ones under one hold of the arena's lock.
 */
static bool make_room_and_push(struct ptpool_cache *cache, struct pt_chunk *chunk,
			       struct ptpool_flush *flush)
{
	u32 size = pt_chunk_size(chunk), room = max(size, ptpool_thresholds.refill_bytes);
	size_t class = ptpool_free_class(size);
	const struct ptpool_magazine *magazine = &cache->magazines[class];

	if (magazine->count == magazine->limit)
		flush_from_class(cache, class, cache->room + room, flush);
	else if (size <= cache->budget)
		flush_from_class(cache, next_victim(cache, class), room, flush);
	if (ptpool_magazine_push(cache, chunk, size))
		return true;
	note_flush(cache, class);
	return false;
}

/* A claimed and stamped @chunk of @arena has found no room. Return: whether it is cached now. */
bool ptpool_cache_overflow(struct ptpool_arena *arena, struct pt_chunk *chunk, unsigned long caller)
{
	struct ptpool_cache *cache;
	struct ptpool_flush flush;
	bool cached;

	if (READ_ONCE(arena->user) != raw_smp_processor_id() && send_chunk(arena, chunk, caller))
		return true;
	cache = get_cache(arena->pool);
	if (!cache)
		return false;
	flush.count = 0;
	cached = make_room_and_push(cache, chunk, &flush);
	put_cache(arena->pool);
	ptpool_free_flushed(&flush, caller);
	return cached;
}

/* Free a few chunks of this CPU's magazines. Return: false if there were none. */
bool ptpool_cache_flush_some(struct ptpool *pool, unsigned long caller)
{
	struct ptpool_cache *cache = get_cache(pool);
	struct ptpool_flush flush;
	bool any;

	if (!cache)
		return false;
	flush.count = 0;
	/* The largest chunks come first, as they make the most room. */
	for (size_t class = PTPOOL_NR_CLASSES - 1; class && !ptpool_flush_is_full(&flush); --class)
		flush_from_class(cache, class, LONG_MAX, &flush);
	put_cache(pool);
	any = flush.count;
	ptpool_free_flushed(&flush, caller);
	return any;
}
