// SPDX-License-Identifier: GPL-2.0
#include "survey.h"

static void keep_heap(struct survey *survey, struct pt_visit *visit)
{
	if (!survey->nr_heaps || survey->heaps[survey->nr_heaps - 1].id != visit->heap->id) {
		EXPECT(survey->nr_heaps < SURVEY_HEAPS);
		survey->heaps[survey->nr_heaps++] = *visit->heap;
	}
	visit->heap = &survey->heaps[survey->nr_heaps - 1];
}

void survey_take(struct survey *survey)
{
	struct pt_arena *each;

	survey->count = 0;
	survey->nr_heaps = 0;
	for_each_arena(each) {
		struct pt_cursor cursor = {};
		enum pt_walk_result result;

		do {
			EXPECT(survey->count < SURVEY_CHUNKS);
			result = pt_walk_next(each, &cursor, &survey->chunks[survey->count]);
			if (result == PT_WALK_FOUND)
				keep_heap(survey, &survey->chunks[survey->count++]);
		} while (result != PT_WALK_END);
	}
}

unsigned int survey_count(const struct survey *survey, unsigned int states)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < survey->count; i++)
		count += !!(states & STATE(survey->chunks[i].state));
	return count;
}

size_t survey_bytes(const struct survey *survey, unsigned int states)
{
	size_t bytes = 0;

	for (unsigned int i = 0; i < survey->count; i++)
		if (states & STATE(survey->chunks[i].state))
			bytes += survey->chunks[i].size;
	return bytes;
}

/*
 * Find the next chunk from @index on that there would be if all in @states were merged.
 * It has the state of its last part.
 */
bool survey_next_run(const struct survey *survey, unsigned int *index, unsigned int states,
		     struct pt_visit *run)
{
	run->size = 0;
	for (; *index < survey->count; ++*index) {
		const struct pt_visit *part = &survey->chunks[*index];
		bool wanted = states & STATE(part->state);

		if (run->size && (!wanted || part->heap != run->heap))
			break;
		if (run->size) {
			run->size += part->size;
			run->state = part->state;
		} else if (wanted) {
			*run = *part;
		}
	}
	return run->size;
}

static void note(struct pt_check *check, const char *what, const struct pt_place *place)
{
	struct verdict *verdict = container_of(check, struct verdict, check);

	if (!strcmp(what, "memory set aside")) {
		verdict->set_aside++;
		/* This lets the checker go on to the bins and the totals. */
		check->problems--;
	} else if (!verdict->problems++) {
		verdict->what = what;
		verdict->place = place ? *place : (struct pt_place){};
	}
}

struct verdict verdict_begin(void)
{
	return (struct verdict){ .check.problem = note };
}

/* On the arenas, without the caches. This also finishes a repair that is under way. */
struct verdict verdict_on_pool(void)
{
	struct verdict verdict = verdict_begin();
	struct pt_arena *each;

	for_each_arena(each) {
		verdict.check = verdict_begin().check;
		while (pt_check_batch(each, &verdict.check))
			;
		EXPECT(!pt_arena_damaged(each));
	}
	return verdict;
}

static void print_heap(u64 id)
{
	static struct survey survey;

	survey_take(&survey);
	for (const struct pt_visit *at = survey.chunks; at < survey.chunks + survey.count; at++)
		if (at->heap->id == id)
			fprintf(stderr,
				"%llu+%#lx: size %#x, state %d, head %#x, prev_size %#llx\n", id,
				pt_heap_offset(at->heap, at->chunk), at->size, at->state,
				at->chunk->head, at->chunk->prev_size);
}

void expect_no_problem(const struct verdict *verdict)
{
	if (!verdict->problems)
		return;
	fprintf(stderr, "%s at %llu+%#x\n", verdict->what, verdict->place.heap,
		verdict->place.offset);
	print_heap(verdict->place.heap);
	FAIL("the checker has found %u problems", verdict->problems);
}

void expect_sound(void)
{
	struct verdict verdict = verdict_on_pool();

	expect_no_problem(&verdict);
	EXPECT_EQ(verdict.set_aside, 0);
}
