// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/sizes.h>

#include "arena.h"
#include "class.h"
#include "policy.h"

const struct ptpool_thresholds ptpool_thresholds = {
	/*
	 * Heap size. One survivor keeps a whole heap mapped, so heaps are small. At 32 KiB the
	 * tails that nothing fits raise a peak by 4%.
	 */
	.min_heap = SZ_64K,
	/* A classic pool places blocks as glibc does only while its first heap lasts. */
	.min_classic_heap = SZ_128K,
	/* Mapping more ahead could take all that a cgroup has left. */
	.max_heap = SZ_4M,
	/* Pages may have to be zeroed, and an interrupt has no time for more. */
	.max_atomic_heap = SZ_256K,
	/* As with kmalloc, a task that is being killed still gets the little that it needs to exit. */
	.max_killed_heap = SZ_1M,
	/* A heap's tail then wastes a 32nd on average. */
	.requests_per_heap = 16,
	/* With room for fewer, a large request would leave much of a heap to small survivors. */
	.min_requests_per_heap = 4,
	/* The newest heap may stay unused, so it is at most this part of the arena. */
	.arena_divisor = 8,
	/* An empty heap of up to this many times the wanted size is cheaper than a new one. */
	.reuse_factor = 2,
	/* One block may take a far larger one while all such heaps together are under this. */
	.few_singles = 3 * SZ_2M,
	/* It may leave only this part of the limit's room unused. */
	.room_divisor = 16,
	/* Such a block's chunk takes in the rest, if that is under this part of it. */
	.single_slack_divisor = 4,
	/* If realloc grows such a block by less than this part, map this part extra. */
	.headroom_divisor = 8,
	/* Shrinking a block by over half and at least this much doubles the next such heap. */
	.min_cut = SZ_16K,
	/* A task that is mapping may be in reclaim behind a NOFS or NOIO caller that waits for it. */
	.restricted_wait = HZ / 10,

	/* Watermarks. The reserve promises all but this part of its size. */
	.reserve_slack_divisor = 4,
	/* A larger standby chunk is mapped for the caller's next try, but not kept. */
	.max_standby = SZ_1M,

	/* Cache budget. This much needs no earning, so a small working set hits from the start. */
	.min_budget = SZ_32K,
	/* A miss earns this part of what it fetches for the growth budget. */
	.earn_divisor = 4,
	/* Each new heap takes back this part of that: a growing load does not repeat. */
	.growth_divisor = 2,
	/*
	 * A ring of a few packets wanders over two dozen classes, and larger loads wander further.
	 * An arena grows for this much in a cache, and this part of itself more. With the holes
	 * between cached chunks, that comes to the 1 MiB and an eighth that the guide states.
	 */
	.base_budget = 3 * SZ_256K,
	.budget_divisor = 16,
	/* What is free anyway costs nothing to cache, up to this part of the arena. */
	.free_budget_divisor = 2,
	/* An atomic caller cannot drain other CPUs, so a cache has only this part of a limit. */
	.budget_limit_divisor = 16,
	/* A magazine's array: room for a refill at first, and at most an order-4 allocation. */
	.min_slots = 32,
	.max_slots = 8192,
	.slots_factor = 4,
	/* A refill fetches at most this much ahead, which a class that goes quiet then wastes. */
	.refill_bytes = SZ_4K,
	.max_refill_chunks = 32,
	/* A class that misses again within so many misses is one of a few sizes that a load has. */
	.busy_class_misses = 3,
	/* A CPU that only frees holds up to this much before it sends its batch. */
	.batch_bytes = SZ_256K,
	/*
	 * What other CPUs may keep cached while an arena grows: this, and a part of the pool. With
	 * no room for a batch, a small pool would drain its consumer in every round and never grow.
	 */
	.allowance = SZ_256K + SZ_128K,
	.allowance_divisor = 16,

	/* Giving back. A tick costs each busy CPU an IPI and one refill of its cache. */
	.tick = HZ,
	/* The next tick may come at once, so a heap goes back only after one more has passed. */
	.empty_ticks = 1,
	/* Growth releases this many times what it maps, or unusable heaps would raise the peak. */
	.release_factor = 2,
	/* The used bytes include the cached, so the shrinker counts those twice among the unused. */
	.cached_factor = 2,
	/* An arena with less free than this is not worth isolating heaps in. */
	.sparse_bytes = SZ_1M,
	/* A heap is sparse below this part used, and the others must have this part to spare. */
	.sparse_divisor = 4,
	/* ptpool_relocate() leaves a heap alone that is full but for this part. */
	.full_divisor = 16,
	/* It packs until this part is spare; and this part once a block has found no hole. */
	.tight_divisor = 64,
	.loose_divisor = 8,

	/* Arenas. So many takeovers in the window show that two CPUs are busy at once. */
	.takeovers = 8,
	.takeover_window = HZ / 50,
	/* For this long afterwards they do not share an arena again. */
	.contended_time = HZ,
};

static const struct ptpool_thresholds *const t = &ptpool_thresholds;

/* The smallest heap that could serve @request. */
size_t ptpool_least_heap(const struct ptpool_request *request)
{
	if (request->align > PT_ALIGN)
		return ptpool_heap_to_hold(ptpool_span(request));
	return PAGE_ALIGN((size_t)request->chunk_size + PT_FENCE_SIZE);
}

/* Reclaim runs when pages are short, so it should map little ahead. */
static bool in_reclaim(void)
{
	return in_task() && current->flags & PF_MEMALLOC;
}

/*
 * What a caller in reclaim may map, if the pages are at hand. A pool behind a swap device grows
 * only in reclaim, and heaps of one page would waste 30% of it in their tails.
 */
static size_t reclaim_heap(const struct ptpool_arena *arena)
{
	size_t share = ptpool_arena_capacity_hint(arena) / t->arena_divisor;

	return min_t(size_t, share, t->min_heap) & PAGE_MASK;
}

/*
 * The largest empty heap for one block that needs @least. With a tight fit, a few buffers whose
 * sizes vary would be mapped at nearly every call. Nobody else gets the rest of such a heap, so
 * it has to be small beside the limit's room, and while there are many, beside the block.
 */
static size_t most_for_single(const struct ptpool_arena *arena, size_t least)
{
	size_t singles = data_race(arena->core.heap_bytes[PT_HEAP_SINGLE]); /* only a hint */
	size_t room = clamp_t(s64, ptpool_room(arena->pool), 0, PTPOOL_MAX_HEAP);
	size_t rest = t->few_singles - min_t(size_t, t->few_singles, singles + least);

	rest = max(min(rest, size_mul(least, t->requests_per_heap)),
		   least / t->single_slack_divisor);
	return size_add(least, min(rest, room / t->room_divisor));
}

struct ptpool_heap_plan ptpool_plan_single_heap(const struct ptpool_arena *arena,
						const struct ptpool_request *request)
{
	size_t least = ptpool_least_heap(request);
	u32 headroom = request->old_size / t->headroom_divisor;

	if (request->chunk_size - request->old_size >= headroom || in_reclaim() ||
	    !ptpool_may_sleep(request))
		headroom = 0;
	return (struct ptpool_heap_plan){
		.least = least,
		.wanted = least + PAGE_ALIGN(headroom),
		.most = most_for_single(arena, least),
		.single = true,
	};
}

/* The automatic size of a shared heap for chunks of @span. They may not fit in it. */
static size_t usual_heap(const struct ptpool_arena *arena, u32 span)
{
	size_t least = ptpool_heap_to_hold(span), cut = READ_ONCE(arena->cut_size);
	u32 floor = arena->core.config.classic ? t->min_classic_heap : t->min_heap;
	u32 ceiling = clamp_t(size_t, ptpool_arena_capacity_hint(arena) / t->arena_divisor, floor,
			      t->max_heap);
	u32 bytes = clamp_t(u64, (u64)span * t->requests_per_heap, floor, ceiling) & PAGE_MASK;

	/*
	 * The caller shrinks blocks of this size after allocating them. Map twice the request, so
	 * that the later ones can reuse the tail.
	 */
	if (span > cut / 2 && span < cut + cut / t->single_slack_divisor)
		return clamp_t(u64, 2ULL * least, bytes, PTPOOL_MAX_HEAP);
	/* A chunk that has a class always shares its heap, or it could not be cached. */
	if (span > PTPOOL_MAX_CACHED_CHUNK && span > bytes / t->min_requests_per_heap)
		return floor;
	if (least > bytes)
		return least;
	if (bytes >= PTPOOL_HUGE_PAGE && round_down(bytes, PTPOOL_HUGE_PAGE) >= least)
		return round_down(bytes, PTPOOL_HUGE_PAGE);
	/* More requests like this one tend to follow, so leave no tail that they cannot use. */
	return span > PAGE_SIZE ? ptpool_heap_to_hold(bytes - bytes % span) : bytes;
}

static struct ptpool_heap_plan plan_shared_heap(const struct ptpool_arena *arena, u32 span)
{
	size_t least = ptpool_heap_to_hold(span), heap_size = arena->pool->heap_size;
	size_t wanted = max(least, heap_size ?: usual_heap(arena, span));

	return (struct ptpool_heap_plan){
		.least = least,
		.wanted = wanted,
		.most = max_t(size_t, size_mul(wanted, t->reuse_factor),
			      ptpool_arena_capacity_hint(arena) / t->arena_divisor),
		.exact = heap_size,
	};
}

struct ptpool_heap_plan ptpool_plan_heap(const struct ptpool_arena *arena,
					 const struct ptpool_request *request)
{
	const struct ptpool *pool = arena->pool;
	struct ptpool_heap_plan plan = plan_shared_heap(arena, ptpool_span(request));
	size_t usual = pool->heap_size ?: usual_heap(arena, request->chunk_size);
	s64 room = ptpool_room(pool);

	/* No request adds a heap to the reserve. */
	if (request->any_heap || ptpool_is_reserve(arena)) {
		plan.most = SIZE_MAX;
		return plan;
	}
	/* A shared heap keeps a last chunk for top, which at the limit may be a page too much. */
	if (ptpool_heap_to_hold(request->chunk_size) > usual ||
	    (room < (s64)plan.least && room >= (s64)ptpool_least_heap(request)))
		return ptpool_plan_single_heap(arena, request);
	if (!plan.exact && in_reclaim())
		plan.wanted = max(plan.least, reclaim_heap(arena));
	if (!plan.exact && !ptpool_may_sleep(request))
		plan.wanted = max(plan.least, min_t(size_t, plan.wanted, t->max_atomic_heap));
	return plan;
}

/* The heap that brings @arena to its @watermark. At the limit the reserve takes what is left. */
struct ptpool_heap_plan ptpool_plan_refill(const struct ptpool_arena *arena, u32 watermark)
{
	size_t least = ptpool_heap_to_hold(watermark);

	if (!ptpool_is_reserve(arena))
		return plan_shared_heap(arena, watermark);
	return (struct ptpool_heap_plan){
		.least = clamp_t(s64, ptpool_room(arena->pool), PAGE_SIZE, least),
		.wanted = max(least, READ_ONCE(arena->pool->reserve_size)),
	};
}

/* Whether a block with a heap of its own, in a chunk of @have, keeps all of that for @size. */
bool ptpool_single_keeps_heap(u32 have, u32 size)
{
	return have - size < size / t->single_slack_divisor + 2 * PAGE_SIZE;
}

bool ptpool_is_large_cut(u32 have, u32 size)
{
	return size < have / 2 && have - size >= t->min_cut;
}

u32 ptpool_reserve_watermark(size_t reserve)
{
	return reserve - reserve / t->reserve_slack_divisor;
}

/* The size of the free chunk that the worker keeps ready in @arena, or 0. */
u32 ptpool_watermark(const struct ptpool_arena *arena)
{
	if (ptpool_is_reserve(arena))
		return ptpool_reserve_watermark(READ_ONCE(arena->pool->reserve_size));
	return READ_ONCE(arena->standby);
}

static size_t budget_for(const struct ptpool_arena *arena, u32 divisor)
{
	size_t budget = t->base_budget + ptpool_arena_capacity_hint(arena) / divisor;

	return min(budget, READ_ONCE(arena->pool->limit) / t->budget_limit_divisor);
}

/* The most that a CPU which uses @arena can earn for its cache, or the arena for its depot. */
size_t ptpool_max_budget(const struct ptpool_arena *arena)
{
	return budget_for(arena, t->free_budget_divisor);
}

/* The most that such a CPU can earn to keep cached while @arena grows. */
size_t ptpool_max_growth_budget(const struct ptpool_arena *arena)
{
	return budget_for(arena, t->budget_divisor);
}

size_t ptpool_cache_allowance(const struct ptpool *pool)
{
	return t->allowance + READ_ONCE(pool->mapped) / t->allowance_divisor;
}

/* Whether releasing the empty @heap would only make the worker map another like it. */
static bool keeps_watermark(struct ptpool_arena *arena, const struct pt_heap *heap)
{
	u32 watermark = ptpool_watermark(arena);
	size_t bytes = pt_heap_bytes(heap);

	if (!watermark || pt_arena_largest_free(&arena->core, heap) >= watermark)
		return false;
	/* At the limit, a heap that is too small is all that the reserve can get. */
	if (bytes < ptpool_heap_to_hold(watermark))
		return ptpool_is_reserve(arena);
	return bytes / t->reuse_factor <= ptpool_plan_refill(arena, watermark).wanted;
}

bool ptpool_may_release(struct ptpool_arena *arena, const struct pt_heap *heap,
			enum ptpool_urgency urgency)
{
	bool aged = arena->core.epoch - heap->emptied_at >= t->empty_ticks;

	if (urgency == PTPOOL_RECLAIM_AGED && !aged)
		return false;
	return heap != READ_ONCE(arena->pool->pinned) && !keeps_watermark(arena, heap);
}

static struct ptpool_occupancy occupancy_of(const struct pt_arena *core)
{
	return (struct ptpool_occupancy){
		.used = core->used - min(core->used, core->heap_bytes[PT_HEAP_SINGLE]),
		.active = core->heap_bytes[PT_HEAP_ACTIVE],
	};
}

/* Of all arenas on the node of @arena. */
struct ptpool_occupancy ptpool_node_occupancy(const struct ptpool_arena *arena)
{
	struct ptpool_occupancy node = {};

	for (unsigned int i = 0; i < arena->pool->nr_arenas; i++) {
		const struct ptpool_arena *other = arena->pool->arenas[i];

		if (other->first != arena->first)
			continue;
		/* An estimate will do, and no two arenas may be locked at once. */
		node.used += data_race(occupancy_of(&other->core).used);
		node.active += data_race(occupancy_of(&other->core).active); /* likewise */
	}
	return node;
}

/* Whether the other active heaps have room for all blocks, and for one part in @divisor more. */
static bool can_do_without(struct ptpool_occupancy all, const struct pt_heap *heap, u32 divisor)
{
	return all.active >= pt_heap_bytes(heap) + all.used + all.used / divisor;
}

/* Whether the active heaps have more free than used. A classic arena keeps to glibc's choices. */
bool ptpool_is_sparse(const struct ptpool_arena *arena)
{
	const struct pt_arena *core = &arena->core;
	struct ptpool_occupancy all = occupancy_of(core);

	return !ptpool_is_reserve(arena) && !core->config.classic &&
	       all.active > all.used + max_t(size_t, all.used, t->sparse_bytes);
}

/* For the worker, in a sparse arena. */
bool ptpool_should_isolate(const struct ptpool_arena *arena, const struct pt_heap *heap)
{
	return heap->state == PT_HEAP_ACTIVE && heap->used < heap->capacity / t->sparse_divisor &&
	       can_do_without(occupancy_of(&arena->core), heap, t->sparse_divisor);
}

static bool is_nearly_full(const struct pt_heap *heap)
{
	return pt_heap_free_bytes(heap) <= heap->capacity / t->full_divisor;
}

/* For ptpool_relocate(): a block that has reused a far larger heap must move, or take others in. */
bool ptpool_should_share(const struct pt_heap *heap)
{
	return heap->state == PT_HEAP_SINGLE && !is_nearly_full(heap);
}

/*
 * For ptpool_relocate(). The heaps need not differ in how full they are: those that are met first
 * are emptied into the rest. Holes that are too small for any block count as room here, so once
 * a block has found none, a looser fit keeps the next pass from trying the same again. That
 * lasts until the node's use has changed.
 */
bool ptpool_should_evacuate(const struct ptpool_arena *arena, const struct pt_heap *heap)
{
	size_t packed = READ_ONCE(arena->first->packed_at);
	struct ptpool_occupancy node;
	bool loose;

	if (heap->state != PT_HEAP_ACTIVE || is_nearly_full(heap))
		return false;
	node = ptpool_node_occupancy(arena);
	loose = max(node.used, packed) - min(node.used, packed) < node.used / t->loose_divisor;
	return can_do_without(node, heap, loose ? t->loose_divisor : t->tight_divisor);
}
