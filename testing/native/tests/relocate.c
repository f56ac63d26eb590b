// SPDX-License-Identifier: GPL-2.0
/* Compaction with ptpool_relocate(). The model has it among its random calls too. */
#include "tests.h"

#define TRIALS 12
#define WORKERS_TURN 5

enum order {
	OLDEST_FIRST,
	NEWEST_FIRST,
	SHUFFLED,
	NR_ORDERS
};

/* What becomes of a pool before it is compacted. */
struct history {
	struct rig_config pool;
	size_t least, most; /* the blocks' sizes */
	size_t bytes; /* at the peak */
	unsigned int kept_per_mille;
	bool evenly; /* the survivors are evenly spaced, so all heaps are equally full */
	bool separated; /* the CPUs have competed, so each fills an arena of its own */
	bool warm; /* each CPU's cache is full at the start */
	unsigned int pause_ms;
	enum order order;
};

static struct history random_history(struct dice *dice)
{
	struct history history = { .most = random_size(dice, 64, SZ_16K) };

	history.least = dice_one_in(dice, 3) ? history.most : random_size(dice, 1, history.most);
	history.bytes = min(random_size(dice, SZ_2M, SZ_32M),
			    6000 * (history.least + history.most));
	history.kept_per_mille = dice_one_in(dice, 2) ? random_size(dice, 10, 700) :
							random_between(dice, 10, 700);
	history.pause_ms = dice_one_in(dice, 3) ? dice_below(dice, 4 * TICK_MS) : 0;
	history.order = dice_below(dice, NR_ORDERS);
	return history;
}

static bool misses_its_turn(const struct member *member, void *per_mille)
{
	return member->serial * *(unsigned int *)per_mille % 1000 >= *(unsigned int *)per_mille;
}

static void warm_caches(struct dice *dice, const struct history *history)
{
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		sim_set_cpu(cpu);
		for (int round = 0; round < 8; round++) {
			for (int i = 0; i < 100; i++)
				EXPECT(hold(1, random_between(dice, history->least, history->most),
					    SLEEPING));
			free_held(100);
		}
	}
	EXPECT(rig_stats().cached);
}

static void fill(struct dice *dice, const struct history *history)
{
	static struct task_struct tasks[SIM_MAX_CPUS];
	struct task_struct *self = current;

	for (size_t bytes = 0; bytes < history->bytes;) {
		size_t size = random_between(dice, history->least, history->most);

		sim_set_cpu(dice_below(dice, nr_cpu_ids));
		if (history->separated)
			current = &tasks[sim_cpu()];
		crowd_add(size);
		bytes += size;
	}
	current = self;
}

static void live_through(struct dice *dice, struct history history)
{
	crowd_begin(&history.pool);
	fill(dice, &history);
	if (history.evenly)
		crowd_free_if(misses_its_turn, &history.kept_per_mille);
	else
		crowd_thin_out(dice, history.kept_per_mille);
	sim_advance(history.pause_ms);
	if (history.warm)
		warm_caches(dice, &history);
}

/* Return: the bytes that have moved. */
static size_t relocate_all(struct dice *dice, enum order order)
{
	size_t moved = 0;

	if (order == SHUFFLED)
		crowd_shuffle(dice);
	for (unsigned int i = 0; i < crowd.count; i++) {
		struct member *member =
			&crowd.members[order == NEWEST_FIRST ? crowd.count - 1 - i : i];
		u8 *old = member->data;

		/* The worker gets a turn now and then, but no time passes. */
		if (i % 100 == WORKERS_TURN)
			sim_advance(0);
		if (dice_one_in(dice, 500))
			sim_set_cpu(dice_below(dice, nr_cpu_ids));
		sim_set_atomic(true);
		member->data = ptpool_relocate(pool, old);
		sim_set_atomic(false);
		moved += member->data != old ? member->size : 0;
		expect_member_intact(member);
	}
	sim_advance(0);
	return moved;
}

static void expect_compacted(struct dice *dice, const struct history *history)
{
	/* A pool does not grow to compact, so a few large blocks may keep a heap of their usual size. */
	size_t slack = clamp_t(size_t, 16 * history->most, SZ_256K, SZ_4M);
	/* Tails that such blocks do not fit in count as room, so each pass may try one heap again. */
	size_t retried = history->most > SZ_16K ? slack : SZ_64K;
	size_t live, mapped, moved;
	u64 maps;

	live_through(dice, *history);
	/* As the guide says to, where the first pass may end before the worker has had its turn. */
	if (crowd.count <= WORKERS_TURN)
		ptpool_trim(pool);
	live = crowd_bytes();
	maps = rig_stats().heap_maps;
	relocate_all(dice, history->order);
	relocate_all(dice, history->order);
	ptpool_trim(pool);
	mapped = rig_stats().mapped;
	moved = relocate_all(dice, history->order);
	if (mapped > live + live / 4 + slack || moved > live / 16 + retried)
		FAIL("%u in 1000 blocks of %zu to %zu bytes: %zu KiB live, %zu mapped, %zu moved again",
		     history->kept_per_mille, history->least, history->most, live >> 10,
		     mapped >> 10, moved >> 10);
	EXPECT_EQ(rig_stats().heap_maps, maps);
	EXPECT_EQ(ptpool_check(pool), 0);
	EXPECT_EQ(rig.findings, 0);
}

/* @vary changes each random history. */
static void compact_histories(void (*vary)(struct dice *dice, struct history *history))
{
	for (int trial = 0; trial < TRIALS; trial++) {
		struct dice dice = next_dice();
		struct history history = random_history(&dice);

		if (vary)
			vary(&dice, &history);
		expect_compacted(&dice, &history);
	}
}

TEST(two_passes_compact_any_share_of_survivors)
{
	compact_histories(NULL);
}

static void fill_equally(struct dice *dice, struct history *history)
{
	history->evenly = true;
	history->least = history->most;
}

TEST(two_passes_compact_equally_full_heaps)
{
	compact_histories(fill_equally);
}

static void use_large_blocks(struct dice *dice, struct history *history)
{
	history->most = random_size(dice, SZ_16K, SZ_512K);
	history->least = random_size(dice, 1, history->most);
	history->bytes = random_size(dice, SZ_8M, SZ_64M);
}

TEST(two_passes_compact_large_blocks)
{
	compact_histories(use_large_blocks);
}

static void warm_some_cpus(struct dice *dice, struct history *history)
{
	history->pool.cpus = random_size(dice, 1, 8);
	history->warm = true;
}

TEST(two_passes_compact_around_warm_caches)
{
	compact_histories(warm_some_cpus);
}

static void separate_cpus(struct dice *dice, struct history *history)
{
	history->pool.cpus = random_size(dice, 2, 32);
	history->separated = true;
}

TEST(two_passes_compact_the_arenas_of_many_cpus)
{
	compact_histories(separate_cpus);
}

static void set_flags(struct dice *dice, struct history *history)
{
	unsigned int flags = random_between(dice, 1, 7);

	history->pool.red_zone = flags & 1;
	history->pool.poison = flags & 2;
	history->pool.classic = flags & 4;
	history->bytes = min_t(size_t, history->bytes, SZ_4M);
}

TEST(two_passes_compact_debugged_and_classic_pools)
{
	compact_histories(set_flags);
}

/* Return: the old address of a block that has just moved, which is now the first of the crowd. */
static u8 *begin_with_moved(struct dice *dice, struct rig_config config)
{
	live_through(dice, (struct history){ config, 100, 3000, SZ_1M, 200 });
	for_each_member(member) {
		u8 *old = member->data;

		member->data = ptpool_relocate(pool, old);
		if (member->data != old) {
			swap(*member, crowd.members[0]);
			return old;
		}
	}
	FAIL("no block has moved");
}

TEST(red_zone_follows_the_block)
{
	struct dice dice = next_dice();
	const struct member *moved = crowd.members;

	begin_with_moved(&dice, (struct rig_config){ .red_zone = true });
	EXPECT_EQ(ptpool_usable_size(pool, moved->data), moved->size);
	moved->data[moved->size] ^= 1;
	ptpool_free(pool, moved->data);
	expect_finding(PT_FAULT_RED_ZONE, pt_block_chunk(moved->data));
}

TEST(old_address_is_refused)
{
	struct dice dice = next_dice();
	u8 *old = begin_with_moved(&dice, (struct rig_config){});

	EXPECT(ptpool_relocate(pool, old) == old);
	expect_finding(PT_FAULT_DOUBLE_FREE, pt_block_chunk(old));
	EXPECT(!ptpool_relocate(pool, NULL) &&
	       ptpool_relocate(pool, ZERO_SIZE_PTR) == ZERO_SIZE_PTR);
	EXPECT_EQ(rig.findings, 0);
}

TEST(pool_that_is_left_half_compacted_serves_from_its_holes)
{
	for (int trial = 0; trial < TRIALS / 3; trial++) {
		struct dice dice = next_dice();
		size_t size = random_size(&dice, 200, SZ_4K);
		unsigned int count;
		u64 mapped;

		live_through(&dice,
			     (struct history){
				     {}, size, size, SZ_2M, random_between(&dice, 50, 700) });
		count = SZ_2M / size - crowd.count;
		mapped = rig_stats().peak_mapped;
		crowd_shuffle(&dice);
		crowd.count /= 2;
		relocate_all(&dice, OLDEST_FIRST);
		EXPECT_EQ(hold(count, size, SLEEPING), count);
		EXPECT_LE(rig_stats().peak_mapped, mapped + SZ_64K);
	}
}

TEST(block_that_has_reused_a_far_larger_heap_leaves_it)
{
	struct dice dice = next_dice();

	crowd_begin(&(struct rig_config){});
	free_held(hold(3, SZ_1M, SLEEPING));
	for (int i = 0; i < 3; i++)
		crowd_add(random_between(&dice, SZ_128K, SZ_256K));
	EXPECT_LE(3 * SZ_1M, rig_stats().mapped);
	relocate_all(&dice, OLDEST_FIRST);
	relocate_all(&dice, OLDEST_FIRST);
	ptpool_trim(pool);
	EXPECT_EQ(rig_stats().heaps, 1);
}

static bool is_young_and_unlucky(const struct member *member, void *data)
{
	return member->serial >= 2000 && member->serial % 8;
}

TEST(blocks_of_full_heaps_stay)
{
	struct dice dice = next_dice();

	crowd_begin(&(struct rig_config){});
	while (crowd.count < 4000)
		crowd_add(1000);
	crowd_free_if(is_young_and_unlucky, NULL);
	EXPECT_LE(relocate_all(&dice, OLDEST_FIRST), 2000 / 8 * 1000 + SZ_64K);
}

/* As on one CPU with no preemption. */
TEST(two_passes_compact_around_the_own_cache_before_the_worker_runs)
{
	struct dice dice = next_dice();

	crowd_begin(&(struct rig_config){});
	for (int round = 0; round < 32; round++)
		free_held(hold(4000, 1000, SLEEPING));
	while (crowd.count < 4000)
		crowd_add(1000);
	crowd_thin_out(&dice, 200);
	EXPECT_LE(SZ_1M, rig_stats().cached);
	for (int pass = 0; pass < 2; pass++)
		for_each_member(member)
			member->data = ptpool_relocate(pool, member->data);
	ptpool_trim(pool);
	EXPECT_LE(rig_stats().mapped, crowd_bytes() / 4 * 5 + SZ_256K);
}
