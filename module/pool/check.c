// SPDX-License-Identifier: GPL-2.0
/* Checking a pool that may be in use. */
#include <linux/sched.h>

#include "../core/check.h"
#include "debug.h"
#include "drain.h"
#include "internal.h"
#include "report.h"

struct checker {
	struct pt_check core;
	struct ptpool *pool;
	ptpool_problem_fn *problem;
	void *data;
	unsigned int problems;
	/* An overflowed block's, to be logged after unlocking, since a console may allocate. */
	struct ptpool_owner owner;
	bool has_owner;
};

static void pass_on(struct pt_check *check, const char *what, const struct pt_place *place)
{
	struct checker *checker = container_of(check, struct checker, core);

	checker->problems++;
	checker->problem(checker->data, what, place);
}

static enum pt_fault inspect_guard(struct pt_check *check, const struct pt_visit *visit)
{
	struct checker *checker = container_of(check, struct checker, core);

	if (!pt_state_is_live(visit->state) ||
	    !ptpool_debug_overflowed(checker->pool, visit->chunk))
		return PT_FAULT_NONE;
	checker->owner = ptpool_debug_owner(checker->pool, visit->chunk);
	checker->has_owner = true;
	return PT_FAULT_RED_ZONE;
}

static void check_arena(struct checker *checker, struct ptpool_arena *arena)
{
	unsigned long nr_locks = 0;
	bool more = true;

	checker->core = (struct pt_check){
		.problem = pass_on,
		.inspect = ptpool_is_debugged(checker->pool) ? inspect_guard : NULL,
	};
	for (bool first = true; more; first = false) {
		ptpool_arena_lock(arena);
		checker->core.disturbed |= !first && arena->nr_locks != nr_locks + 1;
		nr_locks = arena->nr_locks;
		more = pt_check_batch(&arena->core, &checker->core);
		ptpool_arena_unlock(arena, _RET_IP_);
		if (checker->has_owner)
			ptpool_debug_name_owner(checker->pool, checker->owner);
		checker->has_owner = false;
		cond_resched();
	}
}

/* A large chunk takes many holds of the lock, and is left if it changes between two. */
static void check_poison(struct checker *checker, struct ptpool_arena *arena)
{
	enum pt_walk_result result = PT_WALK_FOUND;
	struct pt_cursor cursor = {};
	struct pt_chunk *unfinished = NULL;
	u32 offset = 0;

	while (result != PT_WALK_END) {
		struct pt_cursor before = cursor;
		struct pt_visit visit;

		ptpool_arena_lock(arena);
		result = pt_walk_next(&arena->core, &cursor, &visit);
		if (result == PT_WALK_FOUND &&
		    (visit.state == PT_TOP || pt_state_in_bin(visit.state))) {
			struct pt_place place = pt_place_in(visit.heap, visit.chunk);

			offset = visit.chunk == unfinished ? offset : 0;
			unfinished = visit.chunk;
			if (!ptpool_debug_poison_intact(&visit, &offset))
				pass_on(&checker->core, pt_fault_name(PT_FAULT_POISON), &place);
			else if (offset < visit.size)
				cursor = before;
		}
		ptpool_arena_unlock(arena, _RET_IP_);
		cond_resched();
	}
}

static void check_list(const struct ptpool_chunk_list *list, void *data)
{
	struct checker *checker = data;

	for (unsigned int i = 0; i < list->count; i++) {
		struct pt_finding finding = ptpool_inspect_cached(list, i).finding;

		if (finding.fault)
			pass_on(&checker->core, pt_fault_name(finding.fault), &finding.place);
	}
	cond_resched();
}

static void check_caches(struct checker *checker)
{
	struct ptpool_arena *arena;
	unsigned int cpu;

	for_each_online_cpu(cpu)
		ptpool_visit_cache(checker->pool, cpu, check_list, checker);
	ptpool_for_each_arena(arena, checker->pool)
		ptpool_visit_depot(arena, check_list, checker);
}

int ptpool_check_each(struct ptpool *pool, ptpool_problem_fn *problem, void *data)
{
	struct checker checker = { .pool = pool, .problem = problem, .data = data };
	struct ptpool_arena *arena;

	might_sleep();
	ptpool_for_each_arena(arena, pool) {
		check_arena(&checker, arena);
		if (pool->flags & PTPOOL_POISON)
			check_poison(&checker, arena);
	}
	check_caches(&checker);
	WRITE_ONCE(pool->check_problems, checker.problems);
	return checker.problems ? -EUCLEAN : 0;
}

struct first_problem {
	const char *what;
	struct pt_place place;
	bool has_place;
};

static void keep_first(void *data, const char *what, const struct pt_place *place)
{
	struct first_problem *first = data;

	if (first->what)
		return;
	first->what = what;
	first->has_place = place;
	if (place)
		first->place = *place;
}

int ptpool_check(struct ptpool *pool)
{
	struct first_problem first = {};
	int err = ptpool_check_each(pool, keep_first, &first);

	if (err)
		ptpool_report_check(pool, first.what, first.has_place ? &first.place : NULL,
				    _RET_IP_);
	return err;
}
EXPORT_SYMBOL_GPL(ptpool_check);
