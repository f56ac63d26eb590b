// SPDX-License-Identifier: GPL-2.0
/* The worst single call after patterns that pile up work in other allocators. */
#include <linux/ktime.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/sort.h>

#include "bound.h"

int stopwatch_init(struct stopwatch *watch)
{
	/* There, a pool may not be called with interrupts off. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return -EOPNOTSUPP;

	*watch = (struct stopwatch){ .overhead = U64_MAX };
	for (unsigned int i = 0; i < 16; i++) {
		u64 start = ktime_get_ns(), ns = ktime_get_ns() - start;

		watch->overhead = min(watch->overhead, ns);
	}
	return 0;
}

static __always_inline u64 stopwatch_start(void)
{
	local_irq_disable();
	return ktime_get_ns();
}

/* Call with interrupts still off, after @ns. */
static void stopwatch_stop(struct stopwatch *watch, enum call call, u64 ns)
{
	local_irq_enable();
	watch->worst[call] = max(watch->worst[call], ns - min(ns, watch->overhead));
	watch->calls++;
	cond_resched();
}

/* Without an alignment, it is a plain allocation. */
void *stopwatch_alloc(struct stopwatch *watch, struct ptpool *pool, size_t size, size_t align)
{
	enum call call = align ? CALL_ALIGNED : CALL_ALLOC;
	size_t mapped = ptpool_mapped(pool);
	u64 start = stopwatch_start();
	void *ptr = align ? ptpool_alloc_aligned(pool, size, align, GFP_ATOMIC) :
			    ptpool_alloc(pool, size, GFP_ATOMIC);
	u64 ns = ktime_get_ns() - start;

	stopwatch_stop(watch, ptpool_mapped(pool) > mapped ? CALL_GROWTH : call, ns);
	watch->failures += !ptr;
	return ptr;
}

void stopwatch_free(struct stopwatch *watch, struct ptpool *pool, void *ptr)
{
	u64 start = stopwatch_start();

	ptpool_free(pool, ptr);
	stopwatch_stop(watch, CALL_FREE, ktime_get_ns() - start);
}

void stopwatch_print(const struct stopwatch *watch, struct seq_file *out)
{
	seq_printf(out, "alloc=%llu aligned=%llu free=%llu growth=%llu calls=%lu failures=%lu\n",
		   watch->worst[CALL_ALLOC], watch->worst[CALL_ALIGNED], watch->worst[CALL_FREE],
		   watch->worst[CALL_GROWTH], watch->calls, watch->failures);
}

struct scene {
	struct stopwatch watch;
	struct ptpool *pool;
	void **blocks;
	u32 slots;
	u64 random;
};

static void free_slot(struct scene *scene, u32 slot)
{
	stopwatch_free(&scene->watch, scene->pool, scene->blocks[slot]);
	scene->blocks[slot] = NULL;
}

/* Free the first @count slots. */
static void free_shuffled(struct scene *scene, u32 count)
{
	while (count) {
		u32 other = bench_below(&scene->random, count--);

		swap(scene->blocks[other], scene->blocks[count]);
		free_slot(scene, count);
	}
}

/* Replace blocks among the first @slots; every fourth is aligned, to 64 KiB at most. */
static void churn(struct scene *scene, u32 slots, u32 min_size, u32 octaves, u32 steps)
{
	struct bench_load sizes = { .min_size = min_size, .octaves = octaves };

	sizes.random = bench_random(&scene->random);
	for (u32 step = 0; step < steps; step++) {
		u32 slot = bench_below(&scene->random, slots);
		u32 align = step % 4 ? 0 : 32 << bench_below(&scene->random, 12);

		free_slot(scene, slot);
		scene->blocks[slot] = stopwatch_alloc(&scene->watch, scene->pool,
						      bench_size(&sizes), align);
	}
}

static bool fill_slot(struct scene *scene, u32 slot, size_t size)
{
	scene->blocks[slot] = ptpool_alloc(scene->pool, size, GFP_KERNEL);
	return scene->blocks[slot];
}

/* A backlog of small frees, met first by a plain request and then by an aligned one. */
static bool play_shuffled(struct scene *scene)
{
	for (size_t align = 0; align <= SZ_4K; align += SZ_4K) {
		for (u32 slot = 0; slot < scene->slots; slot++)
			if (!fill_slot(scene, slot, 64))
				return false;
		free_shuffled(scene, scene->slots);
		scene->blocks[0] = stopwatch_alloc(&scene->watch, scene->pool, SZ_2K, align);
		free_slot(scene, 0);
	}
	return true;
}

/* Every size of the bin from 64 to 96 KiB, kept apart by live blocks. */
static bool play_one_bin(struct scene *scene)
{
	u32 sizes = scene->slots / 2;

	for (u32 i = 0; i < sizes; i++)
		if (!fill_slot(scene, i, SZ_64K + 16 * i - 8) ||
		    !fill_slot(scene, sizes + i, SZ_2K))
			return false;
	free_shuffled(scene, sizes);
	churn(scene, 64, SZ_64K, 1, 4000);
	free_shuffled(scene, scene->slots);
	return true;
}

/* Heaps of one page are the most that a pool of its size can have. */
static bool play_many_heaps(struct scene *scene)
{
	for (u32 slot = 0; slot < scene->slots; slot++)
		if (!fill_slot(scene, slot, 1040 + bench_below(&scene->random, 2048)))
			return false;
	churn(scene, scene->slots, 16, 8, 2 * scene->slots);
	free_shuffled(scene, scene->slots);
	return true;
}

/* Atomic calls alone, from a cold pool up to its limit. */
static bool play_churn(struct scene *scene)
{
	churn(scene, scene->slots, 16, 14, 200000);
	free_shuffled(scene, scene->slots);
	return true;
}

/* Runs of frees overflow the caches, and runs of allocations empty them again. */
static bool play_bursts(struct scene *scene)
{
	for (u32 size = 16; size <= SZ_64K; size += max(16U, size / 8)) {
		u32 count = min_t(u32, scene->slots, SZ_8M / size);

		for (u32 slot = 0; slot < count; slot++)
			if (!fill_slot(scene, slot, size))
				return false;
		free_shuffled(scene, count);
		for (u32 slot = 0; slot < count; slot++)
			scene->blocks[slot] = stopwatch_alloc(&scene->watch, scene->pool, size, 0);
		free_shuffled(scene, count);
		/* This finds the caches full of another size. */
		churn(scene, 4, SZ_4K, 8, 4);
		free_shuffled(scene, 4);
	}
	return true;
}

static int stage(struct seq_file *out, const struct bench_params *params,
		 struct ptpool_config config, u32 slots, bool (*play)(struct scene *scene))
{
	struct scene scene = { .slots = slots, .random = params->seed };
	int error = stopwatch_init(&scene.watch);

	if (error)
		return error;
	config.name = "bench";
	scene.pool = ptpool_create(&config);
	if (IS_ERR(scene.pool))
		return PTR_ERR(scene.pool);
	scene.blocks = kvcalloc(slots, sizeof(*scene.blocks), GFP_KERNEL);
	if (scene.blocks && play(&scene))
		stopwatch_print(&scene.watch, out);
	else
		error = -ENOMEM;
	kvfree(scene.blocks);
	ptpool_destroy(scene.pool);
	return error;
}

int bench_shuffled(struct seq_file *out, const struct bench_params *params)
{
	return stage(out, params, (struct ptpool_config){}, 100000, play_shuffled);
}

int bench_one_bin(struct seq_file *out, const struct bench_params *params)
{
	const struct ptpool_config config = { .heap_size = 3 * SZ_64M };

	return stage(out, params, config, 2 * SZ_32K / 16, play_one_bin);
}

int bench_many_heaps(struct seq_file *out, const struct bench_params *params)
{
	const struct ptpool_config config = { .heap_size = PAGE_SIZE };

	return stage(out, params, config, 30000, play_many_heaps);
}

int bench_churn(struct seq_file *out, const struct bench_params *params)
{
	const struct ptpool_config config = { .reserve = SZ_4M, .limit = SZ_64M };

	return stage(out, params, config, 4096, play_churn);
}

int bench_bursts(struct seq_file *out, const struct bench_params *params)
{
	return stage(out, params, (struct ptpool_config){}, 4096, play_bursts);
}

#define ALIGNED_CALLS 300

static int time_aligned(struct seq_file *out, struct ptpool *pool, void **blocks, u32 holes)
{
	static u32 ns[ALIGNED_CALLS];
	u64 sum = 0;

	for (u32 i = 0; i < 2 * holes; i++) {
		blocks[i] = ptpool_alloc(pool, 136, GFP_KERNEL);
		if (!blocks[i])
			return -ENOMEM;
		cond_resched();
	}
	for (u32 i = 0; i < 2 * holes; i += 2)
		ptpool_free(pool, xchg(&blocks[i], NULL));
	for (u32 i = 0; i < ALIGNED_CALLS; i++) {
		u64 start = ktime_get_ns();

		blocks[2 * i] = ptpool_alloc_aligned(pool, 128, SZ_4K, GFP_KERNEL);
		ns[i] = min_t(u64, ktime_get_ns() - start, U32_MAX);
		sum += ns[i];
		if (!blocks[2 * i])
			return -ENOMEM;
	}
	sort(ns, ALIGNED_CALLS, sizeof(*ns), bench_compare_ns, NULL);
	seq_printf(out, "median=%u mean=%llu worst=%u\n", ns[ALIGNED_CALLS / 2],
		   div_u64(sum, ALIGNED_CALLS), ns[ALIGNED_CALLS - 1]);
	return 0;
}

/* Aligned calls that may sleep, among params->slots holes that are just large enough. */
int bench_holes(struct seq_file *out, const struct bench_params *params)
{
	struct subject subject;
	void **blocks;
	int error;

	if (params->slots < ALIGNED_CALLS || params->slots > SZ_1M)
		return -EINVAL;
	blocks = kvcalloc(2 * params->slots, sizeof(*blocks), GFP_KERNEL);
	error = blocks ? subject_open(&subject, "ptpool", 0) : -ENOMEM;
	if (!error) {
		error = time_aligned(out, subject.pool, blocks, params->slots);
		for (u32 i = 0; i < 2 * params->slots; i++)
			ptpool_free(subject.pool, blocks[i]);
		subject_close(&subject);
	}
	kvfree(blocks);
	return error;
}
