// SPDX-License-Identifier: GPL-2.0
/* Walks and checks that pause while others use the arena. */
#include "tests.h"

#define WALKS 25

static struct model *begin_busy(bool classic)
{
	const struct model_config config = {
		.pool = { .classic = classic, .heap_size = 64 << 10 },
		.slots = 300,
		.size_bits = 16,
	};
	struct model *model = model_begin(&config, next_dice());

	model_run(model, 1000);
	return model;
}

static void expect_is_a_chunk(const struct pt_visit *visit)
{
	struct pt_chunk *chunk = visit->heap->base;

	while (chunk < visit->chunk)
		chunk = pt_chunk_at(chunk, pt_chunk_size(chunk));
	EXPECT(chunk == visit->chunk && pt_state_is_chunk(visit->state));
	EXPECT_EQ(visit->size, pt_chunk_size(chunk));
}

/* It goes only forwards, and sees every block that is there all the while. */
static void walk_once(struct model *model)
{
	u64 before = model->serials, position = 0, seen[MODEL_SLOTS] = {};
	struct pt_cursor cursor = {};
	enum pt_walk_result result;
	struct pt_visit visit;

	while ((result = pt_walk_next(arena, &cursor, &visit)) != PT_WALK_END) {
		if (result == PT_WALK_FOUND) {
			u64 start = visit.heap->id << 32 | pt_heap_offset(visit.heap, visit.chunk);

			expect_is_a_chunk(&visit);
			EXPECT_LE(position, start);
			position = start + visit.size;
			for (unsigned int i = 0; i < model->config.slots; i++)
				if (model->blocks[i].data == pt_chunk_block(visit.chunk))
					seen[i] = model->blocks[i].serial;
		}
		if (dice_one_in(&model->dice, 20))
			model_run(model, 30);
	}
	for (unsigned int i = 0; i < model->config.slots; i++)
		if (model->blocks[i].data && model->blocks[i].serial <= before)
			EXPECT_EQ(seen[i], model->blocks[i].serial);
}

TEST(walk_resumes_after_changes)
{
	for (int classic = 0; classic < 2; classic++) {
		struct model *model = begin_busy(classic);

		for (int i = 0; i < WALKS; i++)
			walk_once(model);
		model_end(model);
	}
}

TEST(disturbed_check_raises_no_alarm)
{
	for (int classic = 0; classic < 2; classic++) {
		struct model *model = begin_busy(classic);

		for (int i = 0; i < WALKS; i++) {
			struct verdict verdict = verdict_begin();

			while (pt_check_batch(arena, &verdict.check)) {
				model_run(model, 2);
				verdict.check.disturbed = true;
			}
			expect_no_problem(&verdict);
		}
		model_end(model);
	}
}

static struct pt_visit next_visit(struct pt_cursor *cursor, unsigned int *pauses)
{
	enum pt_walk_result result;
	struct pt_visit visit;

	for (*pauses = 0; (result = pt_walk_next(arena, cursor, &visit)) == PT_WALK_PAUSE;)
		++*pauses;
	return result == PT_WALK_FOUND ? visit : (struct pt_visit){};
}

TEST(search_for_a_merged_chunk_pauses)
{
	struct pt_chunk *first, *second;
	struct pt_cursor cursor = {};
	unsigned int pauses;

	begin((struct rig_config){ .classic = true });
	first = take(256);
	second = take_pinned(512 << 10);
	EXPECT(next_visit(&cursor, &pauses).chunk == first);
	give(first);
	give(second);
	EXPECT(next_visit(&cursor, &pauses).chunk == pt_chunk_at(second, 512 << 10));
	EXPECT_LE(8, pauses);
}

TEST(walk_outlives_its_heap)
{
	struct pt_cursor cursor = {};
	struct pt_chunk *chunks[3];
	unsigned int pauses;

	begin((struct rig_config){ .classic = true, .heap_size = PAGE_SIZE });
	for (int i = 0; i < 3; i++)
		chunks[i] = take(3008);
	EXPECT(next_visit(&cursor, &pauses).chunk == chunks[0]);
	give(chunks[0]);
	give(chunks[1]);
	EXPECT_EQ(ptpool_trim(pool), 2 * PAGE_SIZE);
	EXPECT(next_visit(&cursor, &pauses).chunk == chunks[2]);
}

/* It holds the lock, with interrupts off, from one pause to the next. */
TEST(search_for_a_released_heap_pauses)
{
	struct pt_cursor cursor = {};
	struct pt_chunk *chunks[3000];
	unsigned int pauses, last = ARRAY_SIZE(chunks) - 1;

	begin((struct rig_config){ .classic = true, .heap_size = PAGE_SIZE });
	for (unsigned int i = 0; i <= last; i++)
		chunks[i] = take(3008);
	while (next_visit(&cursor, &pauses).chunk != chunks[last - 1])
		;
	give(chunks[last - 1]);
	EXPECT_EQ(ptpool_trim(pool), PAGE_SIZE);
	EXPECT(next_visit(&cursor, &pauses).chunk == chunks[last]);
	EXPECT_LE(8, pauses);
}

TEST(walk_shows_damage_and_goes_on)
{
	struct pt_cursor cursor = {};
	struct pt_chunk *damaged;
	struct pt_visit visit;
	unsigned int pauses;

	begin((struct rig_config){ .classic = true });
	take(64);
	damaged = take_pinned(100000);
	damaged->head = 0;
	next_visit(&cursor, &pauses);
	visit = next_visit(&cursor, &pauses);
	EXPECT(visit.chunk == damaged && visit.state == PT_INVALID);
	EXPECT_EQ(visit.size, 100000);
	EXPECT_EQ(next_visit(&cursor, &pauses).state, PT_LIVE);
	EXPECT_EQ(next_visit(&cursor, &pauses).state, PT_TOP);
	EXPECT(!next_visit(&cursor, &pauses).chunk);
	EXPECT_EQ(damaged->head, 0);
}
