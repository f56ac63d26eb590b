// SPDX-License-Identifier: GPL-2.0
#include "model.h"

#define DEFAULT_LIMIT (64U << 20)
/* More than the module handles under one hold of the cache. */
#define MOST_IN_BULK (2 * PT_BATCH)
/* An interrupt may wake the worker that it interrupts, whose next run brings more, without end. */
#define INTERRUPTS_PER_STEP 200

/* There is one model at a time. */
static struct model the_model;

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
	const struct pt_heap *heap = rig_heap_of(new->data);

	EXPECT(heap && heap->arena && pt_heap_holds(heap, chunk, new->chunk_size));
	for (const struct block *old = model->blocks; old < model->blocks + model->config.slots;
	     old++)
		if (old->data && !old->busy &&
		    old->data < new->data + new->chunk_size &&new->data <
			    old->data + old->chunk_size)
			FAIL("block %llu overlaps block %llu", new->serial, old->serial);
}

/* Take a new or resized block into the record, and write to it. */
static void receive(struct model *model, struct block *block, u8 *data, u32 size)
{
	struct pt_chunk *chunk = pt_block_chunk(data);

	block->data = data;
	block->size = size;
	block->chunk_size = pt_chunk_size(chunk);
	block->usable = rig_is_debugged() ? size : pt_chunk_usable(chunk);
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
	model->steps_seen |= 1U << arena->step;
	EXPECT(!pt_arena_damaged(arena));
	if (!model->damaged && rig.findings != model->findings)
		FAIL("a false finding: %s", pt_fault_name(rig.finding.fault));
	if (model->audited && !model->intruding)
		model_audit(model);
}

static gfp_t gfp_of(enum pt_effort effort)
{
	return (pt_effort_may_sleep(effort) ? GFP_KERNEL : GFP_ATOMIC) | __GFP_NOWARN;
}

static enum pt_effort effort_now(const struct model *model)
{
	/* The core's chunks have no guard. */
	if (model->effort == PT_QUICK && rig_is_debugged())
		return PT_BOUNDED;
	return inside_would_deadlock() ? min(model->effort, PT_BOUNDED) : model->effort;
}

static void *try_alloc(const struct attempt *attempt, u32 size)
{
	struct pt_chunk *chunk;

	if (attempt->effort != PT_QUICK)
		return rig_alloc(size, attempt->align, gfp_of(attempt->effort));
	/* As an atomic caller from another arena does. */
	chunk = rig_core_alloc(attempt->size, attempt->align, PT_QUICK);
	return chunk ? pt_chunk_block(chunk) : NULL;
}

static void alloc_block(struct model *model, struct block *block, u32 size, u32 align)
{
	const struct attempt attempt = {
		.size = inside_chunk_size(size),
		.align = align,
		.effort = effort_now(model),
		.heap_maps = rig_stats().heap_maps,
		.reserve_whole = model->audited && !model->intruding && rig_reserve_is_whole(),
		.intrusions = model->intrusions,
	};
	u8 *data;

	block->busy = true;
	sim_fail_atomic_pages(model->no_atomic_pages);
	data = try_alloc(&attempt, size);
	sim_fail_atomic_pages(false);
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
	ptpool_free(pool, data);
	finish_call(model, block);
}

static void realloc_block(struct model *model, struct block *block, u32 size)
{
	u8 *data;

	expect_intact(block, block->data, block->written);
	block->busy = true;
	sim_fail_atomic_pages(model->no_atomic_pages);
	data = ptpool_realloc(pool, block->data, size, gfp_of(effort_now(model)));
	sim_fail_atomic_pages(false);
	if (size <= block->usable && !model->damaged)
		EXPECT(data == block->data);
	if (data) {
		expect_intact(block, data, min(block->written, size));
		receive(model, block, data, size);
	}
	finish_call(model, block);
}

static void relocate_block(struct model *model, struct block *block)
{
	unsigned long intrusions = model->intrusions, maps = sim_counters.page_maps;
	u8 *data;

	block->busy = true;
	data = ptpool_relocate(pool, block->data);
	EXPECT(sim_counters.page_maps == maps || model->intrusions != intrusions);
	expect_intact(block, data, block->written);
	if (data != block->data) {
		model->relocations++;
		receive(model, block, data, block->size);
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
	} else if (choice == 5 && dice_one_in(dice, 2)) {
		relocate_block(model, block);
	} else {
		free_block(model, block);
	}
}

/* Mark some slots busy, all @live or all empty, and take their blocks. Return: how many. */
static unsigned int pick_slots(struct model *model, bool live, struct block **picked, void **data)
{
	unsigned int most = dice_below(&model->dice, MOST_IN_BULK >> dice_below(&model->dice, 5));
	unsigned int count = 0;

	for (unsigned int i = dice_below(&model->dice, model->config.slots);
	     i < model->config.slots && count < most; i++) {
		struct block *block = &model->blocks[i];

		if (block->busy || !block->data == live)
			continue;
		if (live)
			expect_intact(block, block->data, block->written);
		block->busy = true;
		picked[count] = block;
		data[count++] = block->data;
		block->data = NULL;
	}
	return count;
}

static void bulk(struct model *model)
{
	bool frees = dice_one_in(&model->dice, 2), served = false;
	struct block *picked[MOST_IN_BULK], none;
	void *data[MOST_IN_BULK];
	unsigned int count = pick_slots(model, frees, picked, data);
	u32 size = pick_size(model);

	if (frees) {
		ptpool_free_bulk(pool, count, data);
	} else {
		sim_fail_atomic_pages(model->no_atomic_pages);
		served = ptpool_alloc_bulk(pool, size, gfp_of(effort_now(model)), count, data);
		sim_fail_atomic_pages(false);
	}
	for (unsigned int i = 0; i < count; i++) {
		EXPECT(frees || served == !!data[i]);
		if (served)
			receive(model, picked[i], data[i], size);
		picked[i]->busy = false;
	}
	finish_call(model, &none);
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
	return pt_chunk_is(arena->space->tag_key, chunk, pt_chunk_size(chunk), PT_MERGED);
}

/* Free an address in any chunk that is not a live block. It must be refused by name. */
static void free_bad_pointer(struct model *model)
{
	struct dice *dice = &model->dice;
	const struct pt_visit *visit = &model->survey.chunks[dice_below(dice, model->survey.count)];
	u32 offset = dice_one_in(dice, 2) ? dice_below(dice, visit->size / PT_ALIGN) * PT_ALIGN : 0;
	struct pt_chunk *chunk = pt_chunk_at(visit->chunk, offset);
	struct pt_place place = { .heap = visit->heap->id };
	enum pt_fault expected = PT_FAULT_DOUBLE_FREE;
	u8 *pointer = pt_chunk_block(chunk);

	if (!offset && visit->state == PT_LIVE) {
		pointer += 1 + dice_below(dice, PT_ALIGN - 1);
		expected = PT_FAULT_MISALIGNED;
	} else if (offset > 1U << 20) {
		return;
	} else if (offset && !(STATE(visit->state) & MERGEABLE) && !was_a_chunk(model, chunk)) {
		expected = PT_FAULT_INTERIOR;
	}

	place.offset = pt_heap_offset(visit->heap, pt_block_chunk(pointer));
	if (dice_one_in(dice, 4))
		EXPECT(!ptpool_realloc(pool, pointer, 100, GFP_KERNEL));
	else
		ptpool_free(pool, pointer);
	EXPECT_EQ(rig.findings, ++model->findings);
	EXPECT_EQ(rig.finding.fault, expected);
	EXPECT_EQ(rig.finding.place.heap, place.heap);
	EXPECT_EQ(rig.finding.place.offset, place.offset);
	model_audit(model);
}

static void trim(struct model *model)
{
	if (inside_would_deadlock())
		return;
	ptpool_trim(pool);
	if (!model->audited || model->intruding)
		return;
	model_audit(model);
	if (model->config.intruders || model->config.interrupts || inside_reserve()->nr_heaps)
		return;
	EXPECT_EQ(survey_count(&model->survey, STATE(PT_CACHED) | STATE(PT_FAST)), 0);
	for (unsigned int i = 0; i < model->survey.count; i++) {
		const struct pt_visit *visit = &model->survey.chunks[i];

		EXPECT(visit->state == PT_LIVE || visit->size < visit->heap->capacity);
	}
}

static void pass_time(struct model *model)
{
	if (model->config.worker_held)
		return;
	sim_advance(dice_one_in(&model->dice, 2) ? 0 : dice_below(&model->dice, 1500));
	if (!model->audited)
		return;
	/* The audit does not look into the caches. */
	EXPECT_EQ(ptpool_check(pool), 0);
	model_audit(model);
}

static void change_limits(struct model *model)
{
	struct dice *dice = &model->dice;
	size_t scale = 4UL << model->config.size_bits, mapped = rig_stats().mapped;
	size_t reserve = dice_one_in(dice, 4) ? 0 : dice_below(dice, scale);
	size_t limit = reserve + 1 + dice_below(dice, 8 * scale >> dice_below(dice, 6));
	unsigned long intrusions = model->intrusions;
	/* Rounded down to pages, a small limit may not hold what the reserve promises. */
	bool too_small = round_down(limit, PAGE_SIZE) < rig_heap_to_hold(reserve - reserve / 4);
	int err = rig_set_limits(reserve, limit);

	EXPECT(!err || err == -ENOMEM || (err == -EINVAL && too_small));
	if (model->intrusions == intrusions)
		EXPECT_LE(rig_stats().mapped, max(rig.limit, mapped));
	model->excess = sim_counters.page_bytes - min(sim_counters.page_bytes, rig.limit);
}

static void reset(struct model *model)
{
	/* Nobody may use a pool meanwhile. */
	model->intruding = true;
	ptpool_reset(pool);
	model->intruding = false;
	memset(model->blocks, 0, sizeof(model->blocks));
}

static void toggle_cpu(unsigned int cpu)
{
	EXPECT(!sim_set_online(cpu, !cpu_online(cpu)));
}

static void reconfigure(struct model *model)
{
	unsigned int cpu = dice_below(&model->dice, nr_cpu_ids);

	if (dice_one_in(&model->dice, 5))
		reset(model);
	else if (cpu && cpu != sim_cpu() && dice_one_in(&model->dice, 2))
		toggle_cpu(cpu);
	else
		change_limits(model);
	if (model->audited)
		model_audit(model);
}

void model_move(struct model *model)
{
	unsigned int cpu = dice_below(&model->dice, nr_cpu_ids);

	if (cpu_online(cpu))
		sim_set_cpu(cpu);
}

void model_step(struct model *model)
{
	struct dice *dice = &model->dice;
	u32 choice = dice_below(dice, 256);

	if (!model->intruding)
		model->interrupts_left = INTERRUPTS_PER_STEP;
	if (nr_cpu_ids > 1 && dice_one_in(dice, 4))
		model_move(model);
	if (choice < 237) {
		struct block *block = &model->blocks[dice_below(dice, model->config.slots)];

		if (!block->busy)
			use_slot(model, block);
	} else if (choice < 240) {
		bulk(model);
	} else if (choice == 240) {
		trim(model);
	} else if (model->intruding) {
		return;
	} else if (choice < 244) {
		pass_time(model);
	} else if (choice < 247) {
		burst(model);
	} else if (choice < 250) {
		model->effort = PT_THOROUGH - max(dice_below(dice, 5), 2U) + 2;
		model->no_atomic_pages = choice != 249;
	} else if (choice == 250 && model->config.reconfigured) {
		reconfigure(model);
	} else if (model->audited && model->survey.count) {
		free_bad_pointer(model);
	}
}

void model_run(struct model *model, unsigned int steps)
{
	while (steps--)
		model_step(model);
}

static void intrude(struct model *model, unsigned int most_steps)
{
	model->intruding = true;
	model->intrusions++;
	model_run(model, dice_below(&model->dice, most_steps));
	model->intruding = false;
}

static void intrude_in_pause(void)
{
	if (the_model.intruding)
		return;
	if (!the_model.damaged)
		expect_sound();
	intrude(&the_model, 40);
}

static void interrupt(void)
{
	if (the_model.intruding || !the_model.interrupts_left || !dice_one_in(&the_model.dice, 16))
		return;
	the_model.interrupts_left--;
	intrude(&the_model, 4);
}

struct model *model_begin(const struct model_config *config, struct dice dice)
{
	struct rig_config rig_config = config->pool;
	struct model *model = &the_model;

	EXPECT_LE(config->slots, MODEL_SLOTS);
	memset(model, 0, offsetof(struct model, survey.chunks));
	model->config = *config;
	model->dice = dice;
	model->effort = PT_THOROUGH;
	rig_config.seed = dice.state;
	rig_config.limit = rig_config.limit ?: DEFAULT_LIMIT;
	rig_begin(&rig_config);
	rig.in_pause = config->intruders ? intrude_in_pause : NULL;
	rig.after_unlock = config->interrupts ? interrupt : NULL;
	return model;
}

void model_free_blocks(struct model *model)
{
	model->intruding = true;
	model->audited = false;
	for (unsigned int i = 0; i < model->config.slots; i++)
		if (model->blocks[i].data)
			free_block(model, &model->blocks[i]);
}

void model_free_all(struct model *model)
{
	model_free_blocks(model);
	ptpool_trim(pool);
}

/* Free every block, after which an undamaged pool must have no memory left but its reserve. */
void model_end(struct model *model)
{
	model_free_all(model);
	if (!model->damaged) {
		EXPECT_EQ(rig_stats().heaps, !!rig.reserve);
		EXPECT_EQ(rig_stats().free, rig_stats().reserve_free);
		EXPECT_EQ(sim_counters.page_bytes, rig_stats().mapped);
		model_audit(model);
	}
	rig_end();
}
