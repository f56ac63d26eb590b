// SPDX-License-Identifier: GPL-2.0
/* Repairs of arenas that are too large for one piece, with the pool in use between the pieces. */
#include "core/repair.h"
#include "model/damage.h"
#include "tests.h"

static const struct rig_config pools[] = {
	{ .heap_size = 128 << 10, .classic = true }, { .heap_size = 128 << 10 },
	{ .heap_size = 32 << 10, .no_cache = true }, { .heap_size = 2 << 20, .no_cache = true },
	{ .heap_size = 64 << 10, .poison = true },
};

/* Calls that were made while a repair was under way. */
static unsigned int calls_in_repair;

/* The worker is held back, for it would finish each repair at once. */
static struct model *begin_large(unsigned int trial)
{
	const struct model_config config = {
		.pool = pools[trial % ARRAY_SIZE(pools)],
		.slots = 1024,
		.size_bits = trial % 3 ? 12 : 16,
		.worker_held = true,
	};
	struct model *model = model_begin(&config, next_dice());

	model_run(model, 1200);
	return model;
}

static void start_sweep(void)
{
	pt_repair_begin(rig_lock());
	rig_unlock();
}

/* Do a piece of the repair, and make a few calls. Return: whether there is more. */
static bool next_piece(struct model *model)
{
	struct dice *dice = &model->dice;

	pt_repair_continue(rig_lock(), 1 + dice_below(dice, PT_REPAIR_PIECE));
	rig_unlock();
	/* A caller that sleeps would finish the repair before it added a heap. */
	model->effort = dice_one_in(dice, 16) ? PT_THOROUGH : PT_BOUNDED;
	if (dice_one_in(dice, 30))
		EXPECT(!inside_add_heap(PAGE_SIZE << dice_below(dice, 5)));
	for (unsigned int calls = dice_below(dice, 8); calls && pt_is_repairing(arena); calls--) {
		model_step(model);
		calls_in_repair++;
	}
	return pt_is_repairing(arena);
}

static void finish_sweep(struct model *model)
{
	while (next_piece(model))
		;
	model->effort = PT_THOROUGH;
}

/* With no damage, the whole audit must pass afterwards: nothing is lost, unmerged or miscounted. */
TEST(sweep_of_a_sound_arena_loses_nothing)
{
	for (unsigned int trial = 0; trial < 2 * ARRAY_SIZE(pools); trial++) {
		struct model *model = begin_large(trial);

		for (int sweep = 0; sweep < 10; sweep++) {
			start_sweep();
			while (next_piece(model))
				if (dice_one_in(&model->dice, 100))
					start_sweep();
			model_audit(model);
			model->audited = false;
		}
		model_end(model);
	}
	EXPECT_LE(2000, calls_in_repair);
}

/* Each block whose header is intact is still counted, and no other. */
static void expect_exact_counters(struct model *model)
{
	struct verdict verdict = verdict_on_pool();
	struct ptpool_stats stats = rig_stats();
	size_t live = 0;

	expect_no_problem(&verdict);
	for (const struct block *block = model->blocks; block < model->blocks + model->config.slots;
	     block++)
		if (block->data && state_of(pt_block_chunk(block->data)) == PT_LIVE)
			live += block->chunk_size;
	survey_take(&model->survey);
	EXPECT_EQ(survey_bytes(&model->survey, STATE(PT_LIVE)), live);
	EXPECT_EQ(stats.free, survey_bytes(&model->survey, MERGEABLE | STATE(PT_FAST)));
	/* A damaged link in a cache may cut off chunks that no counter can tell apart. */
	if (!rig_has_caches() || !stats.fault_link)
		EXPECT_EQ(stats.in_use, live);
}

static void damage_anything(struct model *model)
{
	model_damage(model, dice_below(&model->dice, NR_FIELDS),
		     dice_below(&model->dice, NR_HARMS));
}

/* A sweep that begins after the last damage must deal with all of it. */
static void sweep_and_count(struct model *model)
{
	inside_drain_caches();
	start_sweep();
	finish_sweep(model);
	expect_exact_counters(model);
}

TEST(each_kind_of_damage)
{
	for (unsigned int trial = 0; trial < ARRAY_SIZE(pools); trial++) {
		struct model *model = begin_large(trial);

		for (enum field field = FIELD_UNLINKED, i = 0; i < NR_FIELDS; i++) {
			for (enum harm harm = 0; harm < NR_HARMS; harm++) {
				if (!model_damage(model, (field + i) % NR_FIELDS, harm))
					continue;
				model_run(model, dice_below(&model->dice, 30));
				sweep_and_count(model);
			}
		}
		model_recover(model);
		model_end(model);
	}
	EXPECT_LE(2000, calls_in_repair);
}

TEST(damage_between_the_pieces)
{
	for (unsigned int trial = 0; trial < 2 * ARRAY_SIZE(pools); trial++) {
		struct model *model = begin_large(trial);

		for (int round = 0; round < 4; round++) {
			start_sweep();
			for (int left = 12; left; next_piece(model))
				if (dice_one_in(&model->dice, 4) && left--)
					damage_anything(model);
			sweep_and_count(model);
		}
		model_recover(model);
		model_end(model);
	}
	EXPECT_LE(2000, calls_in_repair);
}

#define ROW 4000

/* A row of live chunks of 256 bytes, of which the sweep has passed the first part. */
static struct pt_chunk *begin_half_swept(void)
{
	struct pt_chunk *first;

	begin((struct rig_config){ .no_cache = true, .heap_size = 2 << 20 });
	first = take(256);
	for (int i = 1; i < ROW; i++)
		take(256);
	start_sweep();
	EXPECT(pt_is_repairing(arena));
	return pt_chunk_at(first, arena->repair.offset);
}

static void expect_set_aside(size_t bytes, size_t used)
{
	struct verdict verdict = verdict_on_pool();

	expect_no_problem(&verdict);
	EXPECT_EQ(arena->set_aside, bytes);
	EXPECT_EQ(arena->used, used);
}

TEST(chunks_around_the_sweep_are_freed_in_any_order)
{
	for (unsigned int order = 0; order < 4 * 4 * 4 * 4; order++) {
		struct pt_chunk *at, *first;
		unsigned int freed = 0;

		for (int i = 0; i < 4; i++)
			freed |= 1 << (order >> 2 * i & 3);
		if (freed != 15)
			continue;
		at = begin_half_swept();
		first = (void *)at - 2 * 256;
		for (int i = 0; i < 4; i++)
			give(pt_chunk_at(first, 256 * (order >> 2 * i & 3)));
		expect_set_aside(0, (ROW - 4) * 256);
		EXPECT_EQ(pt_chunk_size(first), 4 * 256);
		EXPECT_EQ(rig.findings, 0);
	}
}

TEST(chunk_that_waits_for_the_sweep_cannot_be_freed_again)
{
	struct pt_chunk *ahead = pt_chunk_at(begin_half_swept(), 10 * 256);

	give(ahead);
	give(ahead);
	expect_finding(PT_FAULT_DOUBLE_FREE, ahead);
	expect_set_aside(0, (ROW - 1) * 256);
}

TEST(header_under_the_sweep_is_overwritten)
{
	for (int free_before = 0; free_before < 2; free_before++) {
		struct pt_chunk *at = begin_half_swept();

		if (free_before)
			give((void *)at - 256);
		at->tag++;
		expect_set_aside(256, (ROW - 1 - free_before) * 256);
	}
}

TEST(long_damage_is_scanned_in_pieces)
{
	struct pt_chunk *at = pt_chunk_at(begin_half_swept(), 256), *before = (void *)at - 256;
	unsigned int pieces = 0;

	memset(&at->head, 0x41, 2000 * 256 - PT_HEADER);
	for (; pt_is_repairing(arena); pieces++) {
		pt_repair_continue(arena, PT_REPAIR_PIECE);
		if (pieces == 5)
			give(before);
	}
	EXPECT_LE(2000 * 256 / PT_ALIGN / PT_REPAIR_PIECE, pieces);
	expect_set_aside(2000 * 256, (ROW - 2001) * 256);
}

/* The first fault starts a sweep, which pauses in a live block. Each further one restarts it. */
TEST(second_fault_leaves_a_live_block_alone)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 40; trial++) {
		size_t size = random_size(&dice, 40000, 400000);
		struct pt_chunk *before, *live;

		begin((struct rig_config){ .classic = trial % 2, .heap_size = 8 << 20 });
		before = take(1200 << 10);
		live = pt_block_chunk(memset(rig_alloc(size, 0, SLEEPING), 0x55, size));
		live->tag ^= 1 << dice_below(&dice, 32);
		give(before);
		for (int faults = 1 + trial / 2 % 2; faults; faults--) {
			void *first = rig_alloc(1300 << 10, 0, ATOMIC);

			pt_block_chunk(rig_alloc(1300 << 10, 0, ATOMIC))->tag++;
			EXPECT(pt_is_repairing(arena));
			ptpool_free(pool, first);
		}
		sim_advance(10);
		EXPECT(!pt_is_repairing(arena));
		EXPECT(is_filled(pt_chunk_block(live), 0x55, size));
	}
}

/* Its last bytes are the footer from when it was free, and the next header says that it still is. */
TEST(live_block_that_looks_free_is_left_alone)
{
	const u32 size = 100000, written = size - PT_BLOCK_OFFSET;
	struct pt_chunk *live, *next;

	begin((struct rig_config){ .classic = true });
	live = take_pinned(size);
	next = pt_chunk_at(live, size);
	give(live);
	EXPECT(take(size) == live);
	memset(pt_chunk_block(live), 0x55, written);
	EXPECT_EQ(next->prev_size, size);
	/* The second time, the block has already been set aside. */
	for (int round = 0; round < 2; round++) {
		live->tag++;
		next->head &= ~PT_PREV_IN_USE;
		rig_repair();
		EXPECT(is_filled(pt_chunk_block(live), 0x55, written));
		expect_set_aside(size, PT_MIN_CHUNK);
	}
}

TEST(overflow_into_a_large_free_chunk_costs_a_page)
{
	struct pt_chunk *victim;

	begin((struct rig_config){ .classic = true });
	take(64);
	victim = take_pinned(100000);
	give(victim);
	memset(&victim->head, 'A', 100);
	rig_repair();
	expect_set_aside(PAGE_SIZE, 64 + PT_MIN_CHUNK);
	EXPECT(take(100000 - PAGE_SIZE) == pt_chunk_at(victim, PAGE_SIZE));
}

TEST(worker_finishes_what_an_atomic_call_began)
{
	struct pt_chunk *victim = pt_chunk_at(begin_half_swept(), 2000 * 256);

	rig_repair();
	expect_to_fall_idle();
	pt_chunk_at(victim, 256)->tag++;
	sim_set_atomic(true);
	give(victim);
	sim_set_atomic(false);
	expect_finding(PT_FAULT_HEADER, pt_chunk_at(victim, 256));
	EXPECT(pt_is_repairing(arena));
	EXPECT(rig_alloc(1000, 0, ATOMIC));
	sim_advance(0);
	EXPECT(!pt_is_repairing(arena));
	expect_set_aside(256, (ROW - 2) * 256 + 1008);
}

TEST(sleeping_caller_finishes_the_sweep_before_it_grows)
{
	struct pt_chunk *ahead = pt_chunk_at(begin_half_swept(), 2000 * 256);

	take(pt_chunk_size(arena->top) - PT_MIN_CHUNK);
	give(ahead);
	EXPECT(take(256) == ahead);
	EXPECT_EQ(rig_stats().heap_maps, 1);
}

TEST(block_with_its_own_heap_grows_ahead_of_the_sweep)
{
	void *block;

	begin_half_swept();
	block = pt_chunk_block(take(3 << 20));
	start_sweep();
	EXPECT(pt_heap_awaits_repair(arena, pt_arena_heap(arena, pt_block_chunk(block))));
	block = ptpool_realloc(pool, block, 4 << 20, GFP_KERNEL);
	EXPECT(block);
	EXPECT_EQ(rig_stats().peak_mapped, (6 << 20) + PAGE_SIZE);
	expect_set_aside(0, ROW * 256 + pt_chunk_size(pt_block_chunk(block)));
}

TEST(reset_ends_a_sweep)
{
	begin_half_swept()->tag++;
	ptpool_reset(pool);
	EXPECT(!pt_is_repairing(arena));
	expect_sound();
	expect_to_fall_idle();
	EXPECT_EQ(rig_stats().mapped, 0);
}
