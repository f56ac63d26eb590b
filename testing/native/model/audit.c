// SPDX-License-Identifier: GPL-2.0
/* What must hold of an undamaged pool, worked out from its chunks and not from its bins. */
#include "model.h"

/* The chunks of one arena. */
struct section {
	const struct pt_visit *first, *end;
};

#define for_each_visit(visit, section) \
	for (const struct pt_visit *visit = (section).first; visit < (section).end; visit++)

static unsigned int count_in(struct section section, unsigned int states)
{
	unsigned int count = 0;

	for_each_visit(visit, section) count += !!(STATE(visit->state) & states);
	return count;
}

static void audit_free_chunk(const struct pt_heap *heap, const struct pt_visit *visit)
{
	/* Best fit would put a block into an empty heap, or into the tail of a large block's. */
	if (visit->size == heap->capacity && visit->state != PT_TOP)
		EXPECT_EQ(heap->state, PT_HEAP_EMPTY);
	if (heap->state == PT_HEAP_EMPTY || heap->state == PT_HEAP_SINGLE)
		EXPECT_EQ(visit->state, PT_ISOLATED);
	/* Or no allocation could get it back. */
	if (visit->state == PT_ISOLATED && heap->state != PT_HEAP_SINGLE)
		EXPECT(!list_empty(&heap->idle_link));
}

/* Return: the end of the chunks of @core, which start at @visit. */
static const struct pt_visit *audit_heaps(const struct model *model, const struct pt_arena *core,
					  const struct pt_visit *visit)
{
	const struct pt_visit *end = model->survey.chunks + model->survey.count;
	size_t mapped = 0, heaps = 0, used = 0, isolated = 0, by_state[PT_NR_HEAP_STATES] = {};
	const struct pt_heap *heap;

	list_for_each_entry(heap, &core->heaps, link) {
		struct pt_chunk *chunk = heap->base;
		bool after_free = false;
		u32 heap_used = 0;

		for (; chunk != pt_heap_fence(heap); chunk = pt_chunk_at(chunk, visit++->size)) {
			EXPECT(visit < end && visit->chunk == chunk);
			EXPECT_EQ(pt_prev_in_use(chunk), !after_free);
			if (after_free)
				EXPECT_EQ(chunk->prev_size, visit[-1].size);
			EXPECT(!after_free || !(STATE(visit->state) & MERGEABLE));
			after_free = STATE(visit->state) & MERGEABLE;
			heap_used += visit->state <= PT_CACHED ? visit->size : 0;
			isolated += visit->state == PT_ISOLATED ? visit->size : 0;
			if (STATE(visit->state) & MERGEABLE)
				audit_free_chunk(heap, visit);
		}
		EXPECT_EQ(heap->used, heap_used);
		heaps++;
		used += heap_used;
		mapped += pt_heap_bytes(heap);
		by_state[heap->state] += pt_heap_bytes(heap);
	}
	EXPECT_EQ(core->nr_heaps, heaps);
	for (int state = PT_HEAP_ACTIVE; state < PT_NR_HEAP_STATES; state++)
		EXPECT_EQ(core->heap_bytes[state], by_state[state]);
	EXPECT_EQ(core->used, used);
	EXPECT_EQ(core->isolated, isolated);
	EXPECT_EQ(core->capacity, mapped - heaps * PT_FENCE_SIZE);
	return visit;
}

static void audit_accounts(struct model *model)
{
	const struct survey *survey = &model->survey;
	struct ptpool_stats stats = rig_stats();
	size_t live = 0;

	for (unsigned int i = 0; i < model->config.slots; i++) {
		const struct block *block = &model->blocks[i];

		if (!block->data)
			continue;
		live += block->chunk_size;
		EXPECT(pt_chunk_is(arena->space->tag_key, pt_block_chunk(block->data),
				   block->chunk_size, PT_LIVE));
	}
	EXPECT_EQ(survey_bytes(survey, STATE(PT_LIVE)), live);
	EXPECT_EQ(stats.in_use, live);
	EXPECT_EQ(stats.cached, survey_bytes(survey, STATE(PT_CACHED)));
	EXPECT_EQ(stats.free, survey_bytes(survey, MERGEABLE | STATE(PT_FAST)));
	EXPECT_EQ(stats.mapped, survey_bytes(survey, ~0U) + stats.heaps * PT_FENCE_SIZE);
	/* The pages of a released heap wait for the worker, and count against the limit. */
	EXPECT_LE(stats.mapped, sim_counters.page_bytes);
	EXPECT_LE(sim_counters.page_bytes, rig.limit + model->excess);
	model->excess = sim_counters.page_bytes - min(sim_counters.page_bytes, rig.limit);
	if (!model->config.reconfigured)
		EXPECT_LE(stats.peak_mapped, rig.limit);
}

static void audit_deferred_work(const struct model *model, struct section section)
{
	const struct rig_config *config = &model->config.pool;
	u32 max_fast = config->max_fast ?: PT_DEFAULT_MAX_FAST;

	if (!config->classic) {
		EXPECT_LE(count_in(section, STATE(PT_FAST)), PT_FAST_CAP);
		EXPECT_LE(count_in(section, STATE(PT_UNSORTED)), PT_UNSORTED_CAP);
	}
	for_each_visit(visit, section)
	{
		if (visit->state != PT_FAST)
			continue;
		EXPECT(!config->no_fastbins && !config->poison);
		EXPECT_LE(visit->size, max_fast);
	}
}

static unsigned int empty_heaps(struct section section)
{
	unsigned int count = 0;

	for_each_visit(visit, section) count += visit->heap->state == PT_HEAP_EMPTY;
	return count;
}

static void audit_largest_free(struct pt_arena *core, struct section section)
{
	u32 largest = 0, reported = pt_arena_largest_free(core, NULL);

	for_each_visit(visit, section)
	{
		if (STATE(visit->state) & IN_BIN)
			largest = max(largest, visit->size);
		else if ((visit->state == PT_TOP && visit->size >= 2 * PT_MIN_CHUNK) ||
			 visit->heap->state == PT_HEAP_EMPTY)
			largest = max(largest, visit->size - PT_MIN_CHUNK);
	}
	if (count_in(section, STATE(PT_UNSORTED)) <= PT_BATCH &&
	    empty_heaps(section) <= PT_EMPTY_TRIES)
		EXPECT_EQ(reported, largest);
	EXPECT_LE(reported, largest);
}

/* Audit the pool now, and after every call from here on. */
void model_audit(struct model *model)
{
	struct section section = { .end = model->survey.chunks };
	bool intruding = model->intruding;
	struct pt_arena *each;

	model->audited = true;
	model->intruding = true;
	expect_sound();
	survey_take(&model->survey);
	for_each_arena(each) {
		section = (struct section){ section.end, audit_heaps(model, each, section.end) };
		EXPECT_EQ(each->fast_chunks, count_in(section, STATE(PT_FAST)));
		audit_deferred_work(model, section);
		audit_largest_free(each, section);
	}
	EXPECT(section.end == model->survey.chunks + model->survey.count);
	audit_accounts(model);
	model->intruding = intruding;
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

/*
 * A caller that sleeps reaches all before it fails. Before it grows the pool, it may leave out the
 * caches, and all but some of the isolated chunks and of those that fit only where they lie.
 */
static void expect_nothing_could_serve(const struct model *model, const struct attempt *attempt,
				       bool failed)
{
	bool sleeps = pt_effort_may_sleep(attempt->effort);
	bool tries_all = sleeps && (failed || model->config.pool.classic ||
				    survey_count(&model->survey, ~STATE(PT_LIVE)) < PT_BATCH);
	unsigned int states = IN_BIN | STATE(PT_TOP), index = 0;
	struct pt_visit run;

	if (attempt->effort != PT_QUICK)
		states |= STATE(PT_FAST);
	if (sleeps &&
	    (failed || survey_count(&model->survey, STATE(PT_ISOLATED)) < PT_RECOVER_BATCHES))
		states |= STATE(PT_ISOLATED);
	if (sleeps && failed)
		states |= STATE(PT_CACHED);
	while (survey_next_run(&model->survey, &index, states, &run)) {
		u32 needed = bytes_needed(attempt, run.chunk);

		/* expect_no_empty_heap_would_do() judges the heaps that hold nothing. */
		if (run.heap->state == PT_HEAP_SINGLE ||
		    (run.size == run.heap->capacity && run.state != PT_TOP))
			continue;
		if (run.state == PT_TOP)
			needed += PT_MIN_CHUNK;
		else if (!tries_all)
			needed = pt_aligned_span(attempt->size, attempt->align);
		if (run.size >= needed && run.heap->arena != inside_reserve())
			FAIL("%#x bytes at alignment %#x were not taken from %#x free ones",
			     attempt->size, attempt->align, run.size);
	}
}

/* An empty heap is used in place of a new one of about its size, and of any size before a failure. */
static void expect_no_empty_heap_would_do(const struct model *model, const struct attempt *attempt,
					  const void *block)
{
	size_t least = rig_heap_to_hold(pt_aligned_span(attempt->size, attempt->align));
	size_t most = block ? pt_heap_bytes(rig_heap_of(block)) : SIZE_MAX;
	const struct survey *survey = &model->survey;
	unsigned int empty = 0, fitting = 0;

	for (const struct pt_heap *heap = survey->heaps; heap < survey->heaps + survey->nr_heaps;
	     heap++) {
		if (heap->state != PT_HEAP_EMPTY)
			continue;
		empty++;
		fitting += pt_heap_bytes(heap) >= least && pt_heap_bytes(heap) <= most;
	}
	if (fitting && empty <= PT_EMPTY_TRIES)
		FAIL("%#x bytes were not taken from any of %u empty heaps", attempt->size, fitting);
}

/* @chunk must be the low end of a smallest free chunk that fits, or of top if none does. */
static void expect_best_fit(const struct model *model, u32 size, const struct pt_chunk *chunk,
			    bool consolidated)
{
	unsigned int states = IN_BIN | STATE(PT_TOP) | (consolidated ? STATE(PT_FAST) : 0),
		     index = 0;
	struct pt_visit run, source = {};
	u32 best = U32_MAX;
	bool is_top;

	while (survey_next_run(&model->survey, &index, states, &run)) {
		/* Consolidation takes a heap that it empties out of the bins. */
		if (run.state != PT_TOP && run.size >= size && run.size < run.heap->capacity)
			best = min(best, run.size);
		if (run.chunk == chunk)
			source = run;
	}
	EXPECT(source.chunk);
	/* Such a heap, if it is used again, becomes top. */
	is_top = source.state == PT_TOP || source.size == source.heap->capacity;
	EXPECT_EQ(is_top ? U32_MAX : source.size, best);
	EXPECT_EQ(pt_chunk_size(chunk), source.size - size < PT_MIN_CHUNK ? source.size : size);
}

/* A caller that may sleep has been refused. */
static void audit_refusal(const struct model *model, const struct attempt *attempt)
{
	u32 span = pt_aligned_span(attempt->size, attempt->align);

	EXPECT(rig_reserve_is_whole() || !attempt->reserve_whole);
	if (attempt->size + PT_FENCE_SIZE + rig.reserve > rig.limit)
		return;
	EXPECT(rig_room_to_be_had() < span + PT_MIN_CHUNK + PT_FENCE_SIZE);
	expect_nothing_could_serve(model, attempt, true);
}

/* Judge an allocation by the survey from before it. */
void audit_placement(const struct model *model, const struct attempt *attempt, const void *block)
{
	const struct pt_chunk *chunk = pt_block_chunk(block);
	/* The one other way to lose a fast chunk is to be served from it. */
	bool consolidated = !arena->fast_chunks;
	enum ptpool_step step = arena->step;
	bool cached = rig_has_caches() && attempt->effort != PT_QUICK && attempt->align == PT_ALIGN;
	u32 most = attempt->size;

	if (model->intrusions != attempt->intrusions)
		return;
	if (!block && pt_effort_may_sleep(attempt->effort)) {
		audit_refusal(model, attempt);
		return;
	}
	if (inside_arena(1))
		return;
	if (!block || rig_stats().heap_maps != attempt->heap_maps) {
		expect_nothing_could_serve(model, attempt, !block);
		if (attempt->effort != PT_QUICK)
			expect_no_empty_heap_would_do(model, attempt, block);
		return;
	}
	/* A block with a heap to itself has all of that, which may have been another's. */
	if (rig_heap_of(block)->state == PT_HEAP_SINGLE)
		most += attempt->size / 4 + 2 * PAGE_SIZE + attempt->align * 5 / 4;
	else if (cached)
		most += attempt->size / 8;
	EXPECT(pt_chunk_size(chunk) < most + PT_MIN_CHUNK);
	/* The survey does not show what a drain, an empty heap or the end of an isolation has added. */
	if (rig_stats().cached != survey_bytes(&model->survey, STATE(PT_CACHED)) ||
	    arena->isolated != survey_bytes(&model->survey, STATE(PT_ISOLATED)))
		return;
	if (attempt->align == PT_ALIGN && !cached && step != PTPOOL_STEP_FASTBIN &&
	    step != PTPOOL_STEP_LAST_REMAINDER && rig_heap_of(block)->state != PT_HEAP_SINGLE)
		expect_best_fit(model, attempt->size, chunk, consolidated);
}
