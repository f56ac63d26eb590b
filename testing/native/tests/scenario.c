// SPDX-License-Identifier: GPL-2.0
#include "tests.h"

/* Each power of two is about as likely as the next. */
size_t random_size(struct dice *dice, size_t least, size_t most)
{
	size_t power = least << dice_below(dice, ilog2(most / least) + 1);

	return min(power + dice_below(dice, power), most);
}

/* Each number is as likely as the next. */
size_t random_between(struct dice *dice, size_t least, size_t most)
{
	return least + dice_below(dice, most - least + 1);
}

/* A machine and a pool with a reserve. Most limits are within reach of the traffic. */
struct model_config random_shape(struct dice *dice)
{
	struct model_config config = { .slots = 8 << dice_below(dice, 5) };
	struct rig_config *shape = &config.pool;

	shape->cpus = random_size(dice, 1, 24);
	shape->nodes = 1 + dice_below(dice, min(shape->cpus, 3U));
	shape->arenas = dice_one_in(dice, 4) ? 1 + dice_below(dice, shape->cpus) : 0;
	shape->reserve = random_size(dice, 8 << 10, 1 << 20);
	if (!dice_one_in(dice, 5))
		shape->limit = PAGE_ALIGN(shape->reserve) +
			       dice_below(dice, random_size(dice, shape->reserve / 2, 4 << 20));
	if (dice_one_in(dice, 4))
		shape->heap_size = random_size(dice, PAGE_SIZE, 1 << 20);
	shape->classic = dice_one_in(dice, 6);
	config.size_bits = ilog2(shape->reserve) - 1 + dice_below(dice, 3);
	config.interrupts = dice_one_in(dice, 3);
	return config;
}

/* Some calls, most of them atomic, and then a run of the worker. Nothing comes after that. */
void traffic(struct model *model)
{
	struct dice *dice = &model->dice;

	model->intruding = false;
	model->effort = dice_one_in(dice, 3) ? PT_THOROUGH : PT_BOUNDED;
	model->no_atomic_pages = !dice_one_in(dice, 4);
	model_run(model, 1 + dice_below(dice, 150));
	sim_advance(0);
	model->intruding = true;
}

/* No time passes, so no worker helps. Nor does the page allocator. */
static void expect_blocks_served(struct dice *dice, size_t bytes, size_t largest)
{
	void *blocks = NULL, *block;

	while (bytes >= PT_MIN_CHUNK) {
		size_t most = min(bytes, largest);
		u32 size = round_down(random_size(dice, most / 64 + 1, most), PT_ALIGN);

		size = max(size, PT_MIN_CHUNK);
		block = rig_alloc_without_pages(size - PT_HEADER);
		if (!block)
			FAIL("a reserve of %#zx has refused %#x bytes, with %#zx still promised",
			     rig.reserve, size, bytes);
		*(void **)block = blocks;
		blocks = block;
		bytes -= size;
	}
	while ((block = blocks)) {
		blocks = *(void **)block;
		ptpool_free(pool, block);
	}
}

/* The reserve serves what a fresh one would, unless the limit leaves no room for that. */
void expect_promise_kept(struct dice *dice)
{
	size_t reserve = rig.reserve, promised = reserve / 4 * 3;
	u32 half = pt_request_to_size(reserve / 2);
	u32 largest = pt_arena_largest_free(inside_reserve(), NULL);
	s64 room = rig_room_to_be_had();

	if (!reserve)
		return;
	if ((largest < promised && room >= (s64)rig_heap_to_hold(promised)) ||
	    (largest < half && room >= (s64)rig_heap_to_hold(half)))
		FAIL("a reserve of %#zx has a chunk of %#x, with room for %#llx", reserve, largest,
		     room);
	if (largest >= promised && dice_one_in(dice, 2)) {
		expect_blocks_served(dice, promised, reserve / 2);
	} else if (largest >= half) {
		void *block = rig_alloc_without_pages(reserve / 2);

		EXPECT(block);
		ptpool_free(pool, block);
	}
}

/* Two ticks drain the caches and two age a heap, which may then make room for another. */
void expect_to_fall_idle(void)
{
	struct sim_counters before;

	sim_advance(4 * TICK_MS);
	before = sim_counters;
	sim_advance(4 * TICK_MS);
	EXPECT_LE(sim_counters.page_maps - before.page_maps, 1);
	EXPECT(sim_is_idle());
	EXPECT_EQ(rig_stats().cached, 0);
}
