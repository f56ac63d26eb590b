// SPDX-License-Identifier: GPL-2.0
/* Who may add a heap, how large it is, and what that costs. */
#include <pthread.h>

#include "model/memory.h"
#include "tests.h"

#define TRIALS 12
#define SMALL_HEAP SZ_64K

static void *alloc_in_hard_interrupt(size_t size)
{
	void *block;

	local_irq_disable();
	sim_context.preempt_count += HARDIRQ_OFFSET;
	block = ptpool_alloc(pool, size, ATOMIC);
	sim_context.preempt_count -= HARDIRQ_OFFSET;
	local_irq_enable();
	return block;
}

/* No time passes in the burst, so the worker is of no help. */
TEST(atomic_burst_is_served_and_its_heaps_go_back)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < TRIALS; trial++) {
		size_t most = random_size(&dice, 256, SZ_1M);
		void *blocks = NULL, *block;
		u64 reserve_free;

		rig_begin(&(struct rig_config){ .cpus = random_size(&dice, 1, 8),
						.reserve = trial % 2 * SZ_256K });
		reserve_free = rig_stats().reserve_free;
		for (size_t left = min_t(size_t, SZ_32M / most, 3000); left; left--) {
			size_t size = random_between(&dice, sizeof(block), most);

			sim_set_cpu(dice_below(&dice, nr_cpu_ids));
			block = trial % 4 < 2 ? rig_alloc(size, 0, ATOMIC) :
						alloc_in_hard_interrupt(size);
			EXPECT(block);
			*(void **)block = blocks;
			blocks = block;
		}
		EXPECT_EQ(rig_stats().reserve_lowest, reserve_free);
		while ((block = blocks)) {
			blocks = *(void **)block;
			ptpool_free(pool, block);
		}
		sim_advance(3 * TICK_MS);
		EXPECT_EQ(sim_counters.page_bytes, rig.reserve);
	}
}

TEST(atomic_burst_stops_at_the_limit_and_names_it)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < TRIALS; trial++) {
		size_t limit = random_size(&dice, SZ_512K, SZ_8M),
		       size = random_size(&dice, 200, SZ_16K);

		rig_begin(&(struct rig_config){ .limit = limit, .reserve = trial % 2 * SZ_128K });
		EXPECT_LE(limit / 3 * 2, hold_all(size, ATOMIC) * size);
		EXPECT(rig.limit - rig_stats().mapped < size + PAGE_SIZE);
		EXPECT_LE(sim_counters.page_bytes, limit);
		EXPECT_EQ(rig_stats().failed_limit, 1);
		EXPECT_EQ(rig_stats().failed_reserve + rig_stats().failed_backing, 0);
	}
}

TEST(caller_in_reclaim_maps_what_it_needs_or_a_small_heap)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < TRIALS; trial++) {
		size_t size = random_size(&dice, 16, SZ_128K);
		size_t most = max_t(size_t, rig_heap_to_hold(pt_request_to_size(size)), SMALL_HEAP);
		unsigned int flags;

		rig_begin(&(struct rig_config){});
		hold(random_size(&dice, 1, 1000), SZ_32K, SLEEPING);
		flags = memalloc_flags_save(PF_MEMALLOC);
		for (int call = 0; call < 100; call++) {
			size_t before = sim_counters.page_bytes;

			EXPECT(rig_alloc(size, 0, SLEEPING));
			EXPECT_LE(sim_counters.page_bytes - before, most);
		}
		memalloc_flags_restore(flags);
	}
}

TEST(caller_in_reclaim_gets_no_emergency_pages_for_a_whole_heap_size)
{
	for (size_t heap_size = 0; heap_size <= SZ_4M; heap_size += SZ_4M) {
		unsigned int flags;

		rig_begin(&(struct rig_config){ .heap_size = heap_size });
		rig.only_emergency_pages = true;
		flags = memalloc_flags_save(PF_MEMALLOC);
		EXPECT_EQ(hold(1, 100, SLEEPING), !heap_size);
		memalloc_flags_restore(flags);
		EXPECT_LE(sim_counters.page_bytes, PAGE_SIZE);
	}
}

#define TASKS 16

static pthread_barrier_t start;

static void *alloc_at_once(void *cpu)
{
	void *block;

	pthread_barrier_wait(&start);
	sim_set_cpu((uintptr_t)cpu);
	block = ptpool_alloc(pool, 2000, SLEEPING);
	sim_leave_cpu();
	return block;
}

TEST(tasks_that_grow_a_large_pool_at_once_map_a_small_heap_each)
{
	pthread_t tasks[TASKS];
	size_t before;

	rig_begin(&(struct rig_config){ .cpus = TASKS + 1 });
	EXPECT(hold(1, SZ_64M, SLEEPING));
	before = rig_stats().mapped;
	pthread_barrier_init(&start, NULL, TASKS);
	for (uintptr_t i = 0; i < TASKS; i++)
		EXPECT(!pthread_create(&tasks[i], NULL, alloc_at_once, (void *)(i + 1)));
	for (int i = 0; i < TASKS; i++) {
		void *block;

		EXPECT(!pthread_join(tasks[i], &block) && block);
	}
	EXPECT_LE(rig_stats().peak_mapped - before, TASKS * SMALL_HEAP);
}

/* Return: the locks that a mebibyte of blocks has taken, or 0 if there was no room for it. */
static unsigned long locks_for_a_mebibyte(size_t size)
{
	unsigned long unlocks = rig.unlocks;

	return hold(SZ_1M / size, size, SLEEPING) == SZ_1M / size ? rig.unlocks - unlocks : 0;
}

TEST(filling_the_machine_costs_the_same_to_the_end)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < TRIALS / 3; trial++) {
		size_t size = random_size(&dice, SZ_2K, SZ_16K),
		       total = random_size(&dice, SZ_8M, SZ_16M);
		unsigned long first, locks;

		rig_begin(&(struct rig_config){});
		recycled_memory_set_total(total);
		first = locks_for_a_mebibyte(size);
		while ((locks = locks_for_a_mebibyte(size)))
			EXPECT_LE(locks, 3 * first);
		EXPECT_LE(total - SZ_1M, rig_stats().in_use);
		/* Nothing was mapped only to be given back. */
		EXPECT_EQ(sim_counters.page_maps, rig_stats().heaps);
		EXPECT_EQ(rig_stats().failed_backing, 1);
	}
}

/* The machine has room for the new block only once the old one's heap has been unmapped. */
TEST(failed_mapping_is_tried_again_after_pending_unmaps)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < TRIALS; trial++) {
		size_t size = random_size(&dice, SZ_256K, SZ_4M);

		rig_begin(&(struct rig_config){ .classic = trial % 2 });
		for (int round = 0; round < 3; round++, size += size / 2) {
			recycled_memory_set_total(size + size / 8);
			EXPECT(hold(1, size, SLEEPING));
			free_held(1);
		}
	}
}

TEST(shrinking_realloc_does_not_enlarge_an_unrelated_heap)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 2 * TRIALS; trial++) {
		size_t cut = random_size(&dice, SZ_16K + 2000, SZ_1M), before;
		/* One of another size at once, or one of any size later. */
		size_t large = trial % 2 ? random_size(&dice, 2 * cut + SZ_64K, SZ_64M) :
					   max_t(size_t, cut, SZ_128K);

		rig_begin(&(struct rig_config){});
		ptpool_free(pool, ptpool_realloc(pool, rig_alloc(cut, 0, SLEEPING), 100, SLEEPING));
		sim_advance(trial % 2 ? 0 : 4 * TICK_MS);
		before = rig_stats().mapped;
		EXPECT(hold(1, large, SLEEPING));
		EXPECT_LE(rig_stats().mapped, before + large + 2 * PAGE_SIZE);
		EXPECT(rig_alloc(32, 0, SLEEPING));
		free_held(1);
		ptpool_trim(pool);
		EXPECT_LE(rig_stats().mapped, SMALL_HEAP);
	}
}

/* Return: the most locks that a call for a large block took, in a pool of @count small holes. */
static unsigned long locks_in_sparse_pool(struct dice dice, unsigned int count)
{
	size_t size = random_between(&dice, 100, 200), large = random_size(&dice, SZ_16K, SZ_128K);
	unsigned long most = 0;

	crowd_begin(&(struct rig_config){});
	while (crowd.count < count)
		crowd_add(size);
	crowd_thin_out(&dice, 200);
	for (int call = 0; call < 3; call++) {
		unsigned long unlocks;

		sim_advance(4 * TICK_MS);
		unlocks = rig.unlocks;
		free_held(hold(1, large, SLEEPING));
		most = max(most, rig.unlocks - unlocks);
	}
	return most;
}

/* A hold of a lock does a bounded amount of work, so their number bounds a call's. */
TEST(sleeping_call_costs_no_more_in_a_larger_sparse_pool)
{
	struct dice dice = next_dice();
	unsigned long small = locks_in_sparse_pool(dice, CROWD_MOST / 4);

	EXPECT_LE(locks_in_sparse_pool(dice, CROWD_MOST), small + small / 4);
}

/* Return: the locks for adding @count heaps, a reset, a check and releasing them. */
static unsigned long locks_for_heaps(unsigned int count)
{
	rig_begin(&(struct rig_config){ .heap_size = PAGE_SIZE });
	EXPECT_EQ(hold(count, 3000, SLEEPING), count);
	EXPECT_EQ(ptpool_check(pool), 0);
	ptpool_reset(pool);
	EXPECT_EQ(ptpool_trim(pool), count * PAGE_SIZE);
	return rig.unlocks;
}

TEST(heap_takes_no_more_locks_among_ten_times_as_many)
{
	struct dice dice = next_dice();
	unsigned int count = random_between(&dice, 100, 300);
	unsigned long few = locks_for_heaps(count);

	EXPECT_LE(locks_for_heaps(10 * count), 10 * few);
}

TEST(heap_in_a_large_pool_is_bounded_and_more_so_for_an_atomic_caller)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < TRIALS; trial++) {
		size_t size = trial % 2 ? random_size(&dice, SZ_32K, SZ_128K) :
					  random_size(&dice, SZ_512K, SZ_1M);
		size_t before;

		rig_begin(&(struct rig_config){});
		EXPECT(hold(1, 3 * SZ_32M, SLEEPING));
		before = rig_stats().mapped;
		EXPECT(hold(1, size, trial % 2 ? ATOMIC : SLEEPING));
		EXPECT_LE(rig_stats().mapped - before, trial % 2 ? SZ_256K : SZ_4M);
	}
}

/* A workload that was written for glibc gives the same offsets for that long. */
TEST(first_heap_of_a_classic_pool_has_128_kibibytes)
{
	u8 *first;

	rig_begin(&(struct rig_config){ .classic = true });
	first = rig_alloc(1016, 0, SLEEPING);
	for (size_t offset = SZ_1K; offset < SZ_128K - SZ_1K; offset += SZ_1K)
		EXPECT(rig_alloc(1016, 0, SLEEPING) == first + offset);
}
