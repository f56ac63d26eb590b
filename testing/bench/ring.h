/* SPDX-License-Identifier: GPL-2.0 */
/* A handover: one CPU allocates into a ring, and another frees from it. Include loops.h first. */
#ifndef BENCH_RING_H
#define BENCH_RING_H

#define RING_SLOTS 1024
/* Blocks that change hands at once, so that the ring itself costs little. */
#define RING_BATCH 64

struct bench_ring {
	size_t produced ____cacheline_aligned;
	size_t consumed ____cacheline_aligned;
	struct bench_block blocks[RING_SLOTS] ____cacheline_aligned;
};

static __always_inline bool ring_is_full(const struct bench_ring *ring)
{
	/* Pairs with ring_consume(). */
	return ring->produced - smp_load_acquire(&ring->consumed) == RING_SLOTS;
}

static __always_inline bool ring_is_empty(const struct bench_ring *ring)
{
	/* Pairs with ring_produce(). */
	return smp_load_acquire(&ring->produced) == ring->consumed;
}

static __always_inline bool ring_produce(struct subject *subject, enum subject_kind kind,
					 struct bench_ring *ring, struct bench_load *shared)
{
	struct bench_block *batch = &ring->blocks[ring->produced % RING_SLOTS];
	struct bench_load sizes = *shared;
	bool served = true;

	for (unsigned int i = 0; i < RING_BATCH; i++)
		served &= bench_fill(subject, kind, &batch[i], bench_size(&sizes));
	shared->random = sizes.random;
	/* Pairs with ring_is_empty(). */
	smp_store_release(&ring->produced, ring->produced + RING_BATCH);
	return served;
}

static __always_inline void ring_consume(struct subject *subject, enum subject_kind kind,
					 struct bench_ring *ring)
{
	bench_free_all(subject, kind, &ring->blocks[ring->consumed % RING_SLOTS], RING_BATCH);
	/* Pairs with ring_is_full(). */
	smp_store_release(&ring->consumed, ring->consumed + RING_BATCH);
}

/* As ring_consume(), but each block is read before its free, as a real consumer would. */
static __always_inline void ring_consume_reading(struct subject *subject, enum subject_kind kind,
						 struct bench_ring *ring)
{
	struct bench_block *batch = &ring->blocks[ring->consumed % RING_SLOTS];

	for (unsigned int i = 0; i < RING_BATCH; i++) {
		READ_ONCE(*(char *)batch[i].ptr);
		subject_free(subject, kind, batch[i].ptr, batch[i].size);
	}
	/* Pairs with ring_is_full(). */
	smp_store_release(&ring->consumed, ring->consumed + RING_BATCH);
}

#endif
