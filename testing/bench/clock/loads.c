// SPDX-License-Identifier: GPL-2.0
/*
 * The loops that are timed, one for each shape. A step is a free and an allocation, or one call
 * of a trace. A loop returns false if an allocation has failed.
 */
#include "loads.h"
#include "machine.h"

#define CONSTANT_SIZE 64

/* Whose ring the second CPU empties. */
static struct player *handing_over ____cacheline_aligned;
static bool consumer_started;

/* One slot, and a size that the compiler knows. */
static __always_inline bool play_constant(struct subject *subject, enum subject_kind kind,
					  struct bench_block *block, size_t steps)
{
	while (steps--) {
		subject_free(subject, kind, block->ptr, block->size);
		if (!bench_fill(subject, kind, block, CONSTANT_SIZE))
			return false;
	}
	return true;
}

/* All slots are freed, and then all are filled again. */
static __always_inline bool play_bursts(struct subject *subject, enum subject_kind kind,
					const struct bench_load load, size_t steps)
{
	struct bench_block *block, *end = load.blocks + load.slots;

	for (; steps; steps -= load.slots) {
		for (block = load.blocks; block < end; block++)
			subject_free(subject, kind, block->ptr, block->size);
		for (block = load.blocks; block < end; block++)
			if (!bench_fill(subject, kind, block, load.min_size))
				return false;
	}
	return true;
}

/* One call fills all slots, and another frees them. */
static __always_inline bool play_bulk(struct subject *subject, enum subject_kind kind,
				      const struct bench_load load, void **ptrs, size_t steps)
{
	for (; steps; steps -= load.slots) {
		if (!subject_alloc_bulk(subject, kind, load.min_size, load.slots, ptrs))
			return false;
		for (size_t i = 0; i < load.slots; i++)
			bench_touch(ptrs[i]);
		subject_free_bulk(subject, kind, load.min_size, load.slots, ptrs);
	}
	return true;
}

/* Each cache line of a block is written when the block is new, and read before its free. */
static __always_inline bool play_touch(struct subject *subject, enum subject_kind kind,
				       struct bench_load *shared, size_t steps)
{
	struct bench_load load = *shared;

	while (steps--) {
		struct bench_block *block = &load.blocks[bench_below(&load.random, load.slots)];

		for (size_t at = 0; at < block->size; at += SMP_CACHE_BYTES)
			READ_ONCE(*(char *)(block->ptr + at));
		subject_free(subject, kind, block->ptr, block->size);
		if (!bench_fill(subject, kind, block, bench_size(&load)))
			return false;
		if (kind == SUBJECT_CHECKED)
			continue;
		for (size_t at = SMP_CACHE_BYTES; at < block->size; at += SMP_CACHE_BYTES)
			bench_touch(block->ptr + at);
	}
	shared->random = load.random;
	return true;
}

/* This CPU allocates, and the other frees. The time runs until that has freed the last block. */
static __always_inline bool play_handover(struct subject *subject, enum subject_kind kind,
					  struct player *player, size_t steps)
{
	WRITE_ONCE(handing_over, player);
	for (; steps; steps -= RING_BATCH) {
		while (ring_is_full(&player->ring))
			cpu_poll();
		if (!ring_produce(subject, kind, &player->ring, &player->load))
			return false;
	}
	/* Pairs with ring_consume(). */
	while (smp_load_acquire(&player->ring.consumed) != player->ring.produced)
		cpu_poll();
	return true;
}

static __always_inline void consume_batch(struct subject *subject, enum subject_kind kind,
					  struct player *player)
{
	struct bench_ring *ring = &player->ring;

	if (player->job->shape == SHAPE_HANDOVER_READ && kind != SUBJECT_EMPTY)
		ring_consume_reading(subject, kind, ring);
	else
		ring_consume(subject, kind, ring);
}

/* A trace frees all its blocks, so a short one can be played many times over. */
static __always_inline bool play_trace(struct subject *subject, enum subject_kind kind,
				       const struct player *player, size_t steps)
{
	const struct clock_job *job = player->job;

	for (; steps; steps -= job->nr_ops)
		if (!bench_replay(subject, kind, player->load.blocks, job->ops, job->nr_ops))
			return false;
	return true;
}

static __always_inline bool play(enum subject_kind kind, struct player *player, size_t steps)
{
	struct subject *subject = &player->subject;

	switch (player->job->shape) {
	case SHAPE_CONSTANT:
		return play_constant(subject, kind, player->load.blocks, steps);
	case SHAPE_BURST:
		return play_bursts(subject, kind, player->load, steps);
	case SHAPE_BULK:
		return play_bulk(subject, kind, player->load, player->bulk, steps);
	case SHAPE_TOUCH:
		return play_touch(subject, kind, &player->load, steps);
	case SHAPE_HANDOVER:
	case SHAPE_HANDOVER_READ:
		return play_handover(subject, kind, player, steps);
	case SHAPE_TRACE:
		return play_trace(subject, kind, player, steps);
	default:
		return bench_steps(subject, kind, &player->load, steps);
	}
}

/* Each kind has its own copy of the loops, so that its calls are as direct as a driver's. */
#define DEFINE_LOOPS(name, kind)                                              \
	static bool name##_play(struct player *player, size_t steps)          \
	{                                                                     \
		return play(kind, player, steps);                             \
	}                                                                     \
	static bool name##_fill(struct player *player)                        \
	{                                                                     \
		return bench_fill_all(&player->subject, kind, &player->load); \
	}                                                                     \
	static void name##_consume(struct player *player)                     \
	{                                                                     \
		consume_batch(&player->subject, kind, player);                \
	}                                                                     \
	static const struct loops name##_loops = { name##_play, name##_fill, name##_consume }

struct loops {
	bool (*play)(struct player *player, size_t steps);
	bool (*fill)(struct player *player);
	void (*consume)(struct player *player);
};

DEFINE_LOOPS(empty, SUBJECT_EMPTY);
DEFINE_LOOPS(pool, SUBJECT_PTPOOL);
DEFINE_LOOPS(kmalloc, SUBJECT_KMALLOC);
DEFINE_LOOPS(kvmalloc, SUBJECT_KVMALLOC);
DEFINE_LOOPS(vmalloc, SUBJECT_VMALLOC);
DEFINE_LOOPS(kmem_cache, SUBJECT_KMEM_CACHE);
DEFINE_LOOPS(checked, SUBJECT_CHECKED);

static const struct loops *loops_of(const struct player *player)
{
	static const struct loops *const loops[] = {
		[SUBJECT_EMPTY] = &empty_loops,	    [SUBJECT_PTPOOL] = &pool_loops,
		[SUBJECT_KMALLOC] = &kmalloc_loops, [SUBJECT_KVMALLOC] = &kvmalloc_loops,
		[SUBJECT_VMALLOC] = &vmalloc_loops, [SUBJECT_KMEM_CACHE] = &kmem_cache_loops,
	};

	return player->subject.checked ? &checked_loops : loops[player->subject.kind];
}

static bool is_handover(const struct clock_job *job)
{
	return job->shape == SHAPE_HANDOVER || job->shape == SHAPE_HANDOVER_READ;
}

static void *consumer_thread(void *unused)
{
	cpu_enter(1);
	WRITE_ONCE(consumer_started, true);
	for (;;) {
		struct player *player = READ_ONCE(handing_over);

		if (player && !ring_is_empty(&player->ring))
			loops_of(player)->consume(player);
		else
			cpu_poll();
	}
	return NULL;
}

static void start_consumer(void)
{
	host_start_thread(consumer_thread);
	while (!READ_ONCE(consumer_started))
		cpu_relax();
}

/* Play at least @steps, in whole bursts, batches or passes of a trace. Return: how many. */
size_t load_play(struct player *player, size_t steps)
{
	const struct clock_job *job = player->job;

	if (job->shape == SHAPE_TRACE)
		steps = roundup(steps, job->nr_ops);
	else if (job->shape == SHAPE_BURST || job->shape == SHAPE_BULK)
		steps = roundup(steps, job->slots);
	else if (is_handover(job))
		steps = roundup(steps, RING_BATCH);

	if (is_handover(job) && !consumer_started)
		start_consumer();
	if (!loops_of(player)->play(player, steps))
		host_die("an allocation has failed");
	return steps;
}

/* The first pass, which fills the slots or plays a trace once. Return: its calls. */
size_t load_first_pass(struct player *player)
{
	const struct clock_job *job = player->job;

	if (job->shape == SHAPE_TRACE || job->shape == SHAPE_BULK || is_handover(job))
		return load_play(player, job->slots);
	if (!loops_of(player)->fill(player))
		host_die("an allocation has failed");
	return job->slots;
}
