// SPDX-License-Identifier: GPL-2.0
/* What must hold of an undamaged pool, worked out from its chunks and not from its bins. */
#include "model.h"

#define MERGEABLE (IN_BIN | STATE(PT_TOP))

static void audit_heaps(const struct model *model)
{
	const struct pt_visit *visit = model->survey.chunks, *end = visit + model->survey.count;
	const struct pt_arena *arena = &model->pool.arena;
	size_t mapped = 0, emptied = 0, heaps = 0;
	const struct pt_heap *heap;

	list_for_each_entry(heap, &arena->heaps, link) {
		struct pt_chunk *chunk = heap->base;
		bool after_free = false;

		for (; chunk != pt_heap_fence(heap); chunk = pt_chunk_at(chunk, visit++->size)) {
			EXPECT(visit < end && visit->chunk == chunk);
			EXPECT_EQ(pt_prev_in_use(chunk), !after_free);
			if (after_free)
				EXPECT_EQ(chunk->prev_size, visit[-1].size);
			EXPECT(!after_free || !(STATE(visit->state) & MERGEABLE));
			after_free = STATE(visit->state) & MERGEABLE;
		}
		heaps++;
		mapped += pt_heap_bytes(heap);
		emptied += list_empty(&heap->emptied_link) ? 0 : pt_heap_bytes(heap);
	}
	EXPECT(visit == end);
	EXPECT_EQ(arena->nr_heaps, heaps);
	EXPECT_EQ(arena->emptied_bytes, emptied);
	EXPECT_EQ(model->pool.mapped, mapped);
	EXPECT_EQ(arena->capacity, mapped - heaps * PT_FENCE_SIZE);
}

static void audit_accounts(const struct model *model)
{
	const struct native_pool *pool = &model->pool;
	const struct survey *survey = &model->survey;
	size_t live = 0, cached = pt_cache_bytes(&pool->cache);

	for (unsigned int i = 0; i < model->config.slots; i++) {
		const struct block *block = &model->blocks[i];

		if (!block->data)
			continue;
		live += block->usable + PT_HEADER;
		EXPECT(pt_chunk_is(pool->space.tag_key, pt_block_chunk(block->data),
				   block->usable + PT_HEADER, PT_LIVE));
	}
	EXPECT_EQ(survey_bytes(survey, STATE(PT_LIVE)), live);
	EXPECT_EQ(survey_bytes(survey, STATE(PT_CACHED)), cached);
	EXPECT_EQ(survey_bytes(survey, MERGEABLE | STATE(PT_FAST)),
		  pt_arena_free_bytes(&pool->arena));
	EXPECT_EQ(pool->arena.used, live + cached);
}

static void audit_deferred_work(const struct model *model)
{
	const struct native_config *config = &model->config.pool;
	const struct survey *survey = &model->survey;
	u32 max_fast = config->max_fast ?: PT_DEFAULT_MAX_FAST;

	if (!config->classic) {
		EXPECT_LE(survey_count(survey, STATE(PT_FAST)), PT_FAST_CAP);
		EXPECT_LE(survey_count(survey, STATE(PT_UNSORTED)), PT_UNSORTED_CAP);
	}
	for (unsigned int i = 0; i < survey->count; i++) {
		if (survey->chunks[i].state != PT_FAST)
			continue;
		EXPECT(!config->no_fastbins && !config->poison);
		EXPECT_LE(survey->chunks[i].size, max_fast);
		/* A consolidation that has paused has cleared it, but none is under way. */
		EXPECT(model->pool.arena.have_fast);
	}
}

static void audit_largest_free(struct model *model)
{
	u32 largest = 0, reported = pt_arena_largest_free(&model->pool.arena);

	for (unsigned int i = 0; i < model->survey.count; i++) {
		const struct pt_visit *visit = &model->survey.chunks[i];

		if (STATE(visit->state) & IN_BIN)
			largest = max(largest, visit->size);
		else if (visit->state == PT_TOP && visit->size >= 2 * PT_MIN_CHUNK)
			largest = max(largest, visit->size - PT_MIN_CHUNK);
	}
	if (survey_count(&model->survey, STATE(PT_UNSORTED)) <= PT_BATCH)
		EXPECT_EQ(reported, largest);
	EXPECT_LE(reported, largest);
}

/* Audit the pool now, and after every call from here on. */
void model_audit(struct model *model)
{
	model->audited = true;
	expect_sound(&model->pool);
	survey_take(&model->survey, &model->pool);
	audit_heaps(model);
	audit_accounts(model);
	audit_deferred_work(model);
	audit_largest_free(model);
}

/* The bytes that a request needs of a free chunk at @chunk, found by trying each address. */
static u32 bytes_needed(const struct attempt *attempt, struct pt_chunk *chunk)
{
	uintptr_t block = (uintptr_t)pt_chunk_block(chunk);
	u32 lead = 0;

	while ((block + lead) & (attempt->align - 1))
		lead = max(lead + PT_ALIGN, PT_MIN_CHUNK);
	return lead + attempt->size;
}

/* Only a thorough search promises to find a chunk that is too small to fit at any address. */
static void expect_nothing_could_serve(const struct model *model, const struct attempt *attempt)
{
	enum pt_effort effort = model->pool.effort;
	unsigned int states = MERGEABLE, index = 0;
	struct pt_visit run;

	if (effort != PT_QUICK)
		states |= STATE(PT_FAST) | STATE(PT_CACHED);
	while (survey_next_run(&model->survey, &index, states, &run)) {
		u32 needed = bytes_needed(attempt, run.chunk);

		if (run.state == PT_TOP)
			needed += PT_MIN_CHUNK;
		else if (effort != PT_THOROUGH)
			needed = pt_aligned_span(attempt->size, attempt->align);
		if (run.size >= needed)
			FAIL("%#x bytes at alignment %#x were not taken from %#x free ones",
			     attempt->size, attempt->align, run.size);
	}
}

/* @chunk must be the low end of a smallest free chunk that fits, or of top if none does. */
static void expect_best_fit(const struct model *model, u32 size, const struct pt_chunk *chunk)
{
	bool consolidated = model->pool.arena.effects & PTPOOL_DID_CONSOLIDATE;
	unsigned int states = MERGEABLE | (consolidated ? STATE(PT_FAST) : 0), index = 0;
	struct pt_visit run, source = {};
	u32 best = U32_MAX, smallest_empty_heap = U32_MAX;

	while (survey_next_run(&model->survey, &index, states, &run)) {
		if (run.state != PT_TOP && run.size >= size)
			best = min(best, run.size);
		if (run.state != PT_TOP && run.size >= size && run.size == run.heap->capacity)
			smallest_empty_heap = min(smallest_empty_heap, run.size);
		if (run.chunk == chunk)
			source = run;
	}
	/* A default arena leaves a heap empty if a smaller top will do. */
	if (!model->config.pool.classic && best == smallest_empty_heap && source.state == PT_TOP &&
	    source.size < best)
		best = U32_MAX;
	EXPECT(source.chunk);
	EXPECT_EQ(source.state == PT_TOP ? U32_MAX : source.size, best);
	EXPECT_EQ(pt_chunk_size(chunk), source.size - size < PT_MIN_CHUNK ? source.size : size);
}

/* Judge an allocation by the survey from before it. */
void audit_placement(const struct model *model, const struct attempt *attempt, const void *block)
{
	const struct native_pool *pool = &model->pool;
	const struct pt_chunk *chunk = pt_block_chunk(block);
	u32 span = pt_aligned_span(attempt->size, attempt->align);
	enum ptpool_step step = pool->arena.step;
	bool drained;

	if (model->intrusions != attempt->intrusions)
		return;
	if (!block)
		EXPECT(pool->config.limit - pool->mapped < span + PT_MIN_CHUNK + PT_FENCE_SIZE);
	if (!block || pool->heap_maps != attempt->heap_maps) {
		expect_nothing_could_serve(model, attempt);
		return;
	}

	EXPECT(pt_chunk_size(chunk) < attempt->size + PT_MIN_CHUNK);
	drained = pt_cache_bytes(&pool->cache) != survey_bytes(&model->survey, STATE(PT_CACHED));
	if (attempt->align == PT_ALIGN && attempt->size > pool->cache_max_chunk && !drained &&
	    step != PTPOOL_STEP_FASTBIN && step != PTPOOL_STEP_LAST_REMAINDER)
		expect_best_fit(model, attempt->size, chunk);
}
