// SPDX-License-Identifier: GPL-2.0
#include "memory.h"
#include "model.h"

#define DEFAULT_LIMIT (64U << 20)

static u32 pick_size(struct model *model)
{
	static const u32 edges[] = { 32, 128, 256, 1024, 1040, 3136, 4096, 10752 };
	struct dice *dice = &model->dice;
	u32 bound = 1U << model->config.size_bits;

	switch (dice_below(dice, 8)) {
	case 0 ... 2:
		return 1 + dice_below(dice, 140);
	case 3:
		return 1 + dice_below(dice, 1100);
	case 4:
		return (edges[dice_below(dice, ARRAY_SIZE(edges))] - 32 + dice_below(dice, 64)) %
			       bound +
		       1;
	case 5:
		/* Few sizes in one large bin, which makes rings and deep tries. */
		return (3136 + PT_ALIGN * dice_below(dice, 24)) % bound + 1;
	default:
		return 1 + dice_below(dice, bound >> dice_below(dice, 8));
	}
}

static void expect_intact(const struct block *block, const u8 *data, u32 bytes)
{
	if (bytes && (*data != block->pattern || memcmp(data, data + 1, bytes - 1)))
		FAIL("block %llu of %u bytes has lost its contents", block->serial, block->size);
}

static void expect_apart(const struct model *model, const struct block *new)
{
	const struct pt_chunk *chunk = pt_block_chunk(new->data);
	const struct pt_heap *heap = pt_arena_heap(&model->pool.arena, chunk);

	EXPECT(heap && pt_heap_holds(heap, chunk, new->usable + PT_HEADER));
	for (const struct block *old = model->blocks; old < model->blocks + model->config.slots;
	     old++)
		if (old->data && !old->busy &&
		    old->data - PT_HEADER < new->data + new->usable &&new->data - PT_HEADER <
			    old->data + old->usable)
			FAIL("block %llu overlaps block %llu", new->serial, old->serial);
}

/* Take a new or resized block into the record, and write to it. */
static void receive(struct model *model, struct block *block, u8 *data, u32 size)
{
	struct pt_chunk *chunk = pt_block_chunk(data);

	block->data = data;
	block->size = size;
	block->usable = pt_chunk_usable(chunk);
	block->serial = ++model->serials;
	block->pattern = block->serial;
	block->written = block->serial % 4 ? block->usable : 1;
	EXPECT(IS_ALIGNED((uintptr_t)data, PT_ALIGN));
	EXPECT_LE(size, block->usable);
	expect_apart(model, block);
	memset(data, block->pattern, block->written);
}

static void finish_call(struct model *model, struct block *block)
{
	block->busy = false;
	model->steps_seen |= 1U << model->pool.arena.step;
	EXPECT(!pt_arena_damaged(&model->pool.arena));
	if (!model->damaged && model->pool.findings != model->findings)
		FAIL("a false finding: %s", pt_fault_name(model->pool.finding.fault));
	if (model->audited && !model->intruding)
		model_audit(model);
}

static void alloc_block(struct model *model, struct block *block, u32 size, u32 align)
{
	struct native_pool *pool = &model->pool;
	const struct attempt attempt = {
		.size = pt_request_to_size(size),
		.align = align,
		.heap_maps = pool->heap_maps,
		.intrusions = model->intrusions,
	};
	u8 *data;

	block->busy = true;
	data = align > PT_ALIGN ? native_alloc_aligned(pool, size, align) :
				  native_alloc(pool, size);
	if (model->audited && !model->intruding)
		audit_placement(model, &attempt, data);
	EXPECT(IS_ALIGNED((uintptr_t)data, align));
	if (data)
		receive(model, block, data, size);
	finish_call(model, block);
}

static void free_block(struct model *model, struct block *block)
{
	u8 *data = block->data;

	expect_intact(block, data, block->written);
	block->data = NULL;
	block->busy = true;
	native_free(&model->pool, data);
	finish_call(model, block);
}

static void realloc_block(struct model *model, struct block *block, u32 size)
{
	u8 *data;

	expect_intact(block, block->data, block->written);
	block->busy = true;
	data = native_realloc(&model->pool, block->data, size);
	if (size <= block->usable && !model->damaged)
		EXPECT(data == block->data);
	if (data) {
		expect_intact(block, data, min(block->written, size));
		receive(model, block, data, size);
	}
	finish_call(model, block);
}

static void use_slot(struct model *model, struct block *block)
{
	struct dice *dice = &model->dice;
	u32 choice = dice_below(dice, 8);

	if (!block->data) {
		u32 align = choice == 7 ? 2 * PT_ALIGN << dice_below(dice, 9) : PT_ALIGN;

		alloc_block(model, block, pick_size(model), align);
	} else if (choice == 7) {
		realloc_block(model, block, pick_size(model));
	} else if (choice == 6) {
		realloc_block(model, block, max(block->size + dice_below(dice, 200), 65U) - 64);
	} else {
		free_block(model, block);
	}
}

/* Many calls of one kind, which fill the cache, the fastbins and the unsorted bin. */
static void burst(struct model *model)
{
	struct dice *dice = &model->dice;
	unsigned int slots = model->config.slots, stride = 1 + dice_below(dice, 3);
	u32 size = dice_one_in(dice, 2) ? 1 + dice_below(dice, 300) : 0;

	for (unsigned int i = dice_below(dice, slots); i < slots; i += stride) {
		struct block *block = &model->blocks[i];

		if (size && !block->data)
			alloc_block(model, block, size, PT_ALIGN);
		else if (!size && block->data)
			free_block(model, block);
	}
}

static bool was_a_chunk(const struct model *model, const struct pt_chunk *chunk)
{
	return pt_chunk_is(model->pool.space.tag_key, chunk, pt_chunk_size(chunk), PT_MERGED);
}

/* Free an address in any chunk that is not a live block. It must be refused by name. */
static void free_bad_pointer(struct model *model)
{
	struct dice *dice = &model->dice;
	const struct pt_visit *visit = &model->survey.chunks[dice_below(dice, model->survey.count)];
	u32 offset = dice_one_in(dice, 2) ? dice_below(dice, visit->size / PT_ALIGN) * PT_ALIGN : 0;
	struct pt_chunk *chunk = pt_chunk_at(visit->chunk, offset);
	enum pt_fault expected = PT_FAULT_DOUBLE_FREE;
	u8 *pointer = pt_chunk_block(chunk);

	if (!offset && visit->state == PT_LIVE) {
		pointer += 1 + dice_below(dice, PT_ALIGN - 1);
		expected = PT_FAULT_MISALIGNED;
	} else if (offset > 1U << 20) {
		return;
	} else if (offset && !(STATE(visit->state) & (IN_BIN | STATE(PT_TOP))) &&
		   !was_a_chunk(model, chunk)) {
		expected = PT_FAULT_INTERIOR;
	}

	if (dice_one_in(dice, 4))
		EXPECT(!native_realloc(&model->pool, pointer, 100));
	else
		native_free(&model->pool, pointer);
	EXPECT_EQ(model->pool.findings, ++model->findings);
	EXPECT_EQ(model->pool.finding.fault, expected);
	EXPECT_EQ(model->pool.finding.place.heap, visit->heap->id);
	EXPECT_EQ(model->pool.finding.place.offset,
		  pt_heap_offset(visit->heap, pt_block_chunk(pointer)));
	model_audit(model);
}

static void trim(struct model *model)
{
	native_trim(&model->pool);
	if (!model->audited || model->intruding)
		return;
	model_audit(model);
	if (model->config.intruders)
		return;
	EXPECT_EQ(survey_count(&model->survey, STATE(PT_CACHED) | STATE(PT_FAST)), 0);
	for (unsigned int i = 0; i < model->survey.count; i++) {
		const struct pt_visit *visit = &model->survey.chunks[i];

		EXPECT(visit->state == PT_LIVE || visit->size < visit->heap->capacity);
	}
}

void model_step(struct model *model)
{
	struct dice *dice = &model->dice;
	u32 choice = dice_below(dice, 256);

	if (choice < 244) {
		struct block *block = &model->blocks[dice_below(dice, model->config.slots)];

		if (!block->busy)
			use_slot(model, block);
	} else if (choice == 244) {
		trim(model);
	} else if (model->intruding) {
		return;
	} else if (choice < 247) {
		burst(model);
	} else if (choice < 250) {
		model->pool.effort = PT_THOROUGH - dice_below(dice, 3);
	} else if (model->audited && model->survey.count) {
		free_bad_pointer(model);
	}
}

void model_run(struct model *model, unsigned int steps)
{
	while (steps--)
		model_step(model);
}

static void intrude(struct pt_arena *arena, bool may_sleep)
{
	struct model *model = container_of(arena, struct model, pool.arena);

	EXPECT(!pt_arena_damaged(arena));
	if (model->intruding)
		return;
	if (!model->damaged)
		expect_sound(&model->pool);
	model->intruding = true;
	model->intrusions++;
	model_run(model, dice_below(&model->dice, 40));
	model->intruding = false;
}

/* There is one model at a time. */
struct model *model_begin(const struct model_config *config, struct dice dice)
{
	static struct model model;
	struct native_config pool = config->pool;

	EXPECT_LE(config->slots, MODEL_SLOTS);
	memset(&model, 0, offsetof(struct model, survey.chunks));
	model.config = *config;
	model.dice = dice;
	pool.seed = dice.state;
	pool.limit = pool.limit ?: DEFAULT_LIMIT;
	pool.backing = &recycled_memory;
	pool.relax = config->intruders ? intrude : NULL;
	native_init(&model.pool, &pool);
	return &model;
}

void model_free_all(struct model *model)
{
	model->intruding = true;
	model->audited = false;
	for (unsigned int i = 0; i < model->config.slots; i++)
		if (model->blocks[i].data)
			free_block(model, &model->blocks[i]);
	native_trim(&model->pool);
}

/* Free every block, after which an undamaged pool must have no memory left. */
void model_end(struct model *model)
{
	model_free_all(model);
	if (!model->damaged) {
		EXPECT_EQ(model->pool.mapped, 0);
		model_audit(model);
	}
	native_destroy(&model->pool);
	recycled_memory_wipe();
}
