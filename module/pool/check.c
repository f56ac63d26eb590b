// SPDX-License-Identifier: GPL-2.0
/* Checking a pool that may be in use. */
#include <linux/sched.h>
#include <linux/slab.h>

#include "../core/check.h"
#include "arena.h"
#include "cache.h"
#include "check.h"
#include "debug.h"
#include "report.h"

struct checker {
	struct pt_check core;
	struct ptpool *pool;
	ptpool_problem_fn *problem;
	void *data;
	bool damaged;
};

static void pass_on(struct pt_check *check, const char *what, const struct pt_place *place)
{
	struct checker *checker = container_of(check, struct checker, core);

	checker->damaged = true;
	checker->problem(checker->data, what, place);
}

static enum pt_fault inspect_guard(struct pt_check *check, const struct pt_visit *visit)
{
	const struct checker *checker = container_of(check, struct checker, core);

	if (visit->state == PT_LIVE && ptpool_debug_overflowed(checker->pool, visit->chunk))
		return PT_FAULT_RED_ZONE;
	return PT_FAULT_NONE;
}

static void check_arena(struct checker *checker, struct ptpool_arena *arena)
{
	unsigned long changes = 0;
	bool more = true;

	checker->core = (struct pt_check){
		.problem = pass_on,
		.inspect = ptpool_is_debugged(checker->pool) ? inspect_guard : NULL,
	};
	for (bool first = true; more; first = false) {
		ptpool_arena_lock_reading(arena);
		checker->core.disturbed |= !first && arena->changes != changes;
		changes = arena->changes;
		more = pt_check_batch(&arena->core, &checker->core);
		ptpool_arena_unlock(arena, _RET_IP_);
		cond_resched();
	}
}

static void check_cache(struct checker *checker, unsigned int cpu)
{
	for (u32 size = PT_MIN_CHUNK; size <= PT_CACHE_MAX_CHUNK; size += PT_ALIGN) {
		struct ptpool_cache_view view = { .size = size, .most = PT_CACHE_MAX_DEPTH };

		if (ptpool_cache_view(checker->pool, cpu, &view) && view.finding.fault)
			pass_on(&checker->core, pt_fault_name(view.finding.fault),
				&view.finding.place);
	}
}

int ptpool_check_each(struct ptpool *pool, ptpool_problem_fn *problem, void *data)
{
	struct checker checker = { .pool = pool, .problem = problem, .data = data };
	struct ptpool_arena *arena;
	unsigned int cpu;

	might_sleep();
	ptpool_for_each_arena(arena, pool)
		check_arena(&checker, arena);
	for_each_online_cpu(cpu)
		check_cache(&checker, cpu);
	return checker.damaged ? -EUCLEAN : 0;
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
