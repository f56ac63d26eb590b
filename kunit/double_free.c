// SPDX-License-Identifier: GPL-2.0
/* A second free is refused, whatever has become of the chunk. */
#include "support/blocks.h"
#include "support/faults.h"
#include "support/raw.h"
#include "support/scene.h"

/* Chunk a is freed twice. @bins proves that it is where the name says. */
static const struct state {
	const char *name;
	unsigned int flags;
	const char *layout;
	const char *frees;
	const char *bins;
	bool sorted;
	unsigned int second_cpu;
	bool in_cache;
} states[] = {
	{ "cached", 0, "a:50 .", "a", "", .in_cache = true },
	{ "in another CPU's cache", 0, "a:50 .", "a", "", .second_cpu = 1, .in_cache = true },
	{ "in another CPU's arena", 0, "a:800 .", "a", "large a:800", .second_cpu = 1 },
	{ "fast", PTPOOL_CLASSIC, "a:50 .", "a", "fast a:50" },
	{ "fast below another", PTPOOL_CLASSIC, "a:50 b:50 .", "ab", "fast b:50 a:50" },
	{ "unsorted", PTPOOL_CLASSIC, "a:100 .", "a", "unsorted a:100" },
	{ "in a small bin", PTPOOL_CLASSIC, "a:100 .", "a", "small a:100", true },
	{ "in a large bin", 0, "a:800 .", "a", "large a:800", true },
	{ "merged with the chunk before", 0, "b:800 a:800 .", "ba", "large b:1000" },
	{ "absorbed by the chunk before", 0, "b:800 a:800 .", "ab", "large b:1000" },
	{ "merged with the chunk after", 0, "a:800 b:800 .", "ba", "large a:1000" },
	{ "consolidated", PTPOOL_CLASSIC, "b:50 a:50 .", "ab", "small b:a0", true },
	{ "top", 0, ". a:800", "a", "" },
	{ "inside top", 0, ". b:800 a:800", "ab", "" },
	{ "merged and poisoned", PTPOOL_POISON, "b:100 a:100 .", "ba", "unsorted b:220" },
	{ "inside a poisoned top", DEBUG_FLAGS, ". b:100 a:100", "ab", "" },
	{ "a heap of its own", 0, "a:21ff0", "a", "" },
};

KUNIT_ARRAY_PARAM_DESC(states, states, name);

static void is_refused(struct kunit *test)
{
	const struct state *state = test->param_value;
	struct rig *rig = rig_create(test, .flags = state->flags, .heap_size = SZ_128K);
	struct pt_place place;
	struct scene *s;
	void *block;
	size_t size;

	if (!state->in_cache)
		inside_disable_caches(rig->pool);
	s = scene_on(rig, state->layout);
	block = scene_block(s, 'a');
	place = rig_place(rig, block);
	size = min_t(size_t, ptpool_usable_size(rig->pool, block), SZ_4K);
	scene_free_all(s, state->frees);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->cached > size, state->in_cache);
	if (state->sorted)
		scene_sort(s);
	move_to_cpu(test, state->second_cpu);
	expect_refused(rig, block, PT_FAULT_DOUBLE_FREE, place);
	EXPECT_BINS(s, state->bins);
	expect_serving(rig, size, NULL);
}

static void is_refused_after_realloc_has_moved_the_block(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	struct scene *s = scene_on(rig, "a:50 .");
	struct pt_place place = rig_place(rig, scene_block(s, 'a'));

	scene_realloc(s, 'a', 0x200);
	expect_refused(rig, scene_block(s, 'a'), PT_FAULT_DOUBLE_FREE, place);
	expect_serving(rig, 0x48, NULL);
}

static void is_refused_deep_inside_a_long_free_chunk(struct kunit *test)
{
	static const unsigned int flags[] = { 0, PTPOOL_POISON };

	for (unsigned int i = 0; i < ARRAY_SIZE(flags); i++) {
		struct rig *rig = rig_create(test, .flags = flags[i], .heap_size = 5 * SZ_256K);
		struct pt_place place;
		struct scene *s;

		inside_disable_caches(rig->pool);
		s = scene_on(rig, "b:110000 a:800 .");
		place = rig_place(rig, scene_block(s, 'a'));
		scene_free_all(s, "ba");
		expect_fault(rig, PT_FAULT_DOUBLE_FREE, place,
			     offer(rig, BY_FREE, scene_block(s, 'a')));
	}
}

static void is_foreign_once_its_heap_has_gone(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	void *block = rig_alloc(rig, 100);

	ptpool_free(rig->pool, block);
	rig_expect_all_returns(rig);
	expect_refused(rig, block, PT_FAULT_FOREIGN, (struct pt_place){});
	expect_serving(rig, 100, NULL);
}

static void free_twice(void *data)
{
	struct rig *rig = data;
	void *block = ptpool_alloc(rig->pool, 100, GFP_ATOMIC);

	ptpool_free(rig->pool, block);
	caller_free(rig->pool, block);
}

static void is_refused_in_the_reserve(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K);

	rig_refuse_maps(rig);
	run_in(test, context_of(test), free_twice, rig);
	expect_fault(rig, PT_FAULT_DOUBLE_FREE, (struct pt_place){}, caller_free);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->in_use, 0);
}

#define RACED_BLOCKS 256
#define RACE_LAP 32

struct race {
	struct blocks *blocks;
	atomic_t arrivals;
};

/* Each lap starts together, and one CPU runs it backwards, so that they meet. */
static void free_all_of_them(void *data, unsigned int cpu)
{
	struct race *race = data;

	for (unsigned int i = 0; i < RACED_BLOCKS; i++) {
		if (i % RACE_LAP == 0) {
			atomic_inc(&race->arrivals);
			while (atomic_read(&race->arrivals) < 2 * (i / RACE_LAP + 1))
				cond_resched();
		}
		caller_free(race->blocks->rig->pool,
			    race->blocks->at[cpu ? i ^ (RACE_LAP - 1) : i].start);
	}
}

static const size_t raced_sizes[] = { 64, 1100 };

DEFINE_PARAMS(raced_sizes, "%zu bytes", *p);

static void of_two_cpus_that_race_one_is_refused(struct kunit *test)
{
	size_t size = *(const size_t *)test->param_value;
	struct rig *rig = rig_create(test);
	struct race race = { .blocks = blocks_create(rig, RACED_BLOCKS) };

	/* A heap that went back between the two frees would make the second pointer foreign. */
	inside_stop_worker(rig->pool);
	KUNIT_ASSERT_EQ(test, blocks_add_many(race.blocks, RACED_BLOCKS, size, GFP_KERNEL),
			RACED_BLOCKS);
	run_on_cpus(test, 2, free_all_of_them, &race);
	expect_counted(rig, PT_FAULT_DOUBLE_FREE, RACED_BLOCKS);
	KUNIT_EXPECT_TRUE(test, strstarts(log_next(rig) ?: "", "double free at "));
	log_skip(rig);
	expect_serving(rig, size, NULL);
	rig_expect_all_returns(rig);
}

struct rewrite {
	struct rig *rig;
	void *block;
	bool begun;
	bool offered;
};

/* A merge stores a header's size and then its tag. CPU 0 stops between the two. */
static void free_during_a_rewrite(void *data, unsigned int cpu)
{
	struct rewrite *rewrite = data;
	struct pt_chunk *chunk = pt_block_chunk(rewrite->block);
	struct pt_arena *arena;

	if (cpu) {
		while (!smp_load_acquire(&rewrite->begun)) /* see below */
			cond_resched();
		caller_free(rewrite->rig->pool, rewrite->block);
		WRITE_ONCE(rewrite->offered, true);
		return;
	}
	arena = inside_lock_arena(rewrite->rig->pool);
	raw_flip(&chunk->head, PT_ALIGN);
	/* The other CPU must find the new size. */
	smp_store_release(&rewrite->begun, true);
	for (unsigned int ms = 0; ms < 50 && !READ_ONCE(rewrite->offered); ms++)
		mdelay(1);
	raw_flip(&chunk->head, PT_ALIGN);
	inside_unlock_arena(arena);
}

static void is_not_taken_for_damage_while_its_header_changes(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = PTPOOL_CLASSIC);
	struct rewrite rewrite = { rig, scene_block(scene_on(rig, ". a:800 ."), 'a') };
	struct pt_place place = rig_place(rig, rewrite.block);

	ptpool_free(rig->pool, rewrite.block);
	run_on_cpus(test, 2, free_during_a_rewrite, &rewrite);
	expect_fault(rig, PT_FAULT_DOUBLE_FREE, place, caller_free);
}

static void flood_is_counted_in_full_and_reported_in_part(struct kunit *test)
{
	struct rig *rig = rig_create(test), *other = rig_create(test);
	struct scene *s = scene_on(rig, "a:50 .");
	unsigned long start = jiffies;
	unsigned int reports;

	for (unsigned int i = 0; i <= 1000; i++)
		caller_free(rig->pool, scene_block(s, 'a'));
	expect_counted(rig, PT_FAULT_DOUBLE_FREE, 1000);
	reports = log_count(rig);
	KUNIT_EXPECT_GT(test, reports, 0);
	KUNIT_EXPECT_LE(test, reports, 10 * (1 + (jiffies - start) / (5 * HZ)));

	/* It silences neither another pool nor this one's failures. */
	expect_fault(other, PT_FAULT_FOREIGN, (struct pt_place){}, offer(other, BY_FREE, rig));
	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, SIZE_MAX, GFP_KERNEL));
	KUNIT_EXPECT_EQ(test, log_count(rig), 1);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(is_refused, states_gen_params),
	KUNIT_CASE_PARAM(is_refused_after_realloc_has_moved_the_block, pool_kinds_gen_params),
	KUNIT_CASE(is_refused_deep_inside_a_long_free_chunk),
	KUNIT_CASE(is_foreign_once_its_heap_has_gone),
	KUNIT_CASE_PARAM(is_refused_in_the_reserve, contexts_gen_params),
	KUNIT_CASE_PARAM(of_two_cpus_that_race_one_is_refused, raced_sizes_gen_params),
	KUNIT_CASE(is_not_taken_for_damage_while_its_header_changes),
	KUNIT_CASE(flood_is_counted_in_full_and_reported_in_part),
	{}
};

DEFINE_SUITE("double-free", cases);
