/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The loops that are timed, in a guest and on the clock. Include a subject.h first.
 * The kind of allocator is a constant in each copy, so that its calls are direct.
 */
#ifndef BENCH_LOOPS_H
#define BENCH_LOOPS_H

#include "op.h"

struct bench_block {
	void *ptr;
	size_t size;
};

/* Each step frees a random slot and refills it. */
struct bench_load {
	struct bench_block *blocks;
	__u32 slots;
	__u32 min_size; /* a power of two */
	__u32 octaves; /* sizes stay below min_size << octaves; with 0, all are min_size */
	__u64 random;
};

static __always_inline __u32 bench_random(__u64 *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state >> 32;
}

static __always_inline __u32 bench_below(__u64 *state, __u32 bound)
{
	return (__u64)bench_random(state) * bound >> 32;
}

static __always_inline __u32 bench_size(struct bench_load *load)
{
	__u32 power = load->min_size << bench_below(&load->random, load->octaves);

	return power + bench_below(&load->random, load->octaves ? power : 0);
}

/* One write, so that the clock sees whether the block was in the processor's cache. */
static __always_inline bool bench_touch(void *ptr)
{
	if (ptr)
		WRITE_ONCE(*(char *)ptr, 1);
	return ptr;
}

static __always_inline bool bench_fill(struct subject *subject, enum subject_kind kind,
				       struct bench_block *block, size_t size)
{
	block->size = size;
	block->ptr = subject_alloc(subject, kind, size);
	return bench_touch(block->ptr);
}

static __always_inline bool bench_fill_all(struct subject *subject, enum subject_kind kind,
					   struct bench_load *load)
{
	for (__u32 slot = 0; slot < load->slots; slot++)
		if (!bench_fill(subject, kind, &load->blocks[slot], bench_size(load)))
			return false;
	return true;
}

static __always_inline bool bench_steps(struct subject *subject, enum subject_kind kind,
					struct bench_load *shared, size_t steps)
{
	struct bench_load load = *shared;

	while (steps--) {
		struct bench_block *block = &load.blocks[bench_below(&load.random, load.slots)];

		subject_free(subject, kind, block->ptr, block->size);
		if (!bench_fill(subject, kind, block, bench_size(&load)))
			return false;
	}
	shared->random = load.random;
	return true;
}

static __always_inline bool bench_replay(struct subject *subject, enum subject_kind kind,
					 struct bench_block *blocks, const struct bench_op *ops,
					 size_t count)
{
	for (const struct bench_op *op = ops; op < ops + count; op++) {
		struct bench_block *block = &blocks[op->slot];
		void *ptr = block->ptr;

		if (!op->size) {
			subject_free(subject, kind, ptr, block->size);
			block->ptr = NULL;
			continue;
		}
		if (ptr)
			ptr = subject_realloc(subject, kind, ptr, block->size, op->size);
		else
			ptr = subject_alloc(subject, kind, op->size);
		if (!bench_touch(ptr))
			return false;
		*block = (struct bench_block){ ptr, op->size };
	}
	return true;
}

static __always_inline void bench_free_all(struct subject *subject, enum subject_kind kind,
					   struct bench_block *blocks, size_t count)
{
	for (struct bench_block *block = blocks; block < blocks + count; block++) {
		if (block->ptr)
			subject_free(subject, kind, block->ptr, block->size);
		block->ptr = NULL;
	}
}

#endif
