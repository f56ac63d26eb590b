// SPDX-License-Identifier: GPL-2.0
/* All that a pool writes to the log. */
#include <linux/printk.h>

#include "arena.h"
#include "debug.h"
#include "report.h"

#define REPORT_INTERVAL (5 * HZ)
#define FAULT_BURST 10
#define FAILURE_BURST 5
#define LEAKS_LISTED 8

void ptpool_report_fault(struct ptpool *pool, struct pt_finding finding, unsigned long caller)
{
	atomic_long_inc(&pool->faults[finding.fault]);
	if (!__ratelimit(&pool->fault_limit))
		return;
	if (finding.fault == PT_FAULT_FOREIGN)
		pr_err("%s: %s, caller %pS\n", pool->name, pt_fault_name(finding.fault),
		       (void *)caller);
	else
		pr_err("%s: %s at " PT_PLACE_FORMAT ", caller %pS\n", pool->name,
		       pt_fault_name(finding.fault), finding.place.heap, finding.place.offset,
		       (void *)caller);
}

void ptpool_report_wrong_pool(struct ptpool *pool, const struct ptpool *owner,
			      struct pt_place place, unsigned long caller)
{
	atomic_long_inc(&pool->faults[PT_FAULT_WRONG_POOL]);
	if (__ratelimit(&pool->fault_limit))
		pr_err("%s: %s at " PT_PLACE_FORMAT " of %s, caller %pS\n", pool->name,
		       pt_fault_name(PT_FAULT_WRONG_POOL), place.heap, place.offset, owner->name,
		       (void *)caller);
}

void ptpool_report_check(struct ptpool *pool, const char *what, const struct pt_place *place,
			 unsigned long caller)
{
	if (!__ratelimit(&pool->fault_limit))
		return;
	if (place)
		pr_err("%s: check failed: %s at " PT_PLACE_FORMAT ", caller %pS\n", pool->name,
		       what, place->heap, place->offset, (void *)caller);
	else
		pr_err("%s: check failed: %s, caller %pS\n", pool->name, what, (void *)caller);
}

static enum ptpool_failure failure_of(int error)
{
	switch (error) {
	case -ENOSPC:
		return PTPOOL_FAILED_LIMIT;
	case -EAGAIN:
		return PTPOOL_FAILED_RESERVE;
	case -EFBIG:
	case -EINVAL:
		return PTPOOL_FAILED_TOO_LARGE;
	default:
		return PTPOOL_FAILED_BACKING;
	}
}

static const char *reason_for(const struct ptpool *pool, int error)
{
	switch (failure_of(error)) {
	case PTPOOL_FAILED_LIMIT:
		return "limit reached";
	case PTPOOL_FAILED_RESERVE:
		return pool->reserve ? "empty reserve" : "empty reserve (none is configured)";
	case PTPOOL_FAILED_TOO_LARGE:
		return error == -EINVAL ? "alignment is not a power of two" : "too large";
	default:
		return "no backing memory";
	}
}

static void print_failure(struct ptpool *pool, const struct ptpool_request *request)
{
	bool atomic = !gfpflags_allow_blocking(request->gfp);
	struct ptpool_arena *arena;
	u32 largest = PT_HEADER;

	ptpool_for_each_arena(arena, pool)
		if (atomic || !ptpool_is_reserve(arena))
			largest = max(largest, ptpool_arena_largest_free(arena));
	pr_warn("%s: %sallocation of %zu bytes failed: %s; largest free block %u, mapped %zu, caller %pS\n",
		pool->name, atomic ? "atomic " : "", request->size,
		reason_for(pool, request->error), largest - PT_HEADER, READ_ONCE(pool->mapped),
		(void *)request->caller);
}

static void report_worker(struct work_struct *work)
{
	struct ptpool *pool = container_of(work, struct ptpool, report_work);
	struct ptpool_request request;

	spin_lock_irq(&pool->lock);
	request = pool->failed_request;
	spin_unlock_irq(&pool->lock);
	print_failure(pool, &request);
}

void ptpool_report_failure(struct ptpool *pool, const struct ptpool_request *request)
{
	unsigned long flags;

	atomic_long_inc(&pool->failures[failure_of(request->error)]);
	if (request->gfp & __GFP_NOWARN || !__ratelimit(&pool->failure_limit))
		return;
	if (gfpflags_allow_blocking(request->gfp)) {
		print_failure(pool, request);
		return;
	}

	/* Neither the console nor a look at every arena fits in an atomic call's bound. */
	spin_lock_irqsave(&pool->lock, flags);
	pool->failed_request = *request;
	spin_unlock_irqrestore(&pool->lock, flags);
	queue_work(system_unbound_wq, &pool->report_work);
}

struct leaks {
	const struct ptpool *pool;
	size_t blocks;
	size_t bytes;
	struct leak {
		struct pt_place place;
		struct ptpool_record record;
	} first[LEAKS_LISTED];
};

static void note_leak(const struct pt_visit *visit, void *data)
{
	struct leaks *leaks = data;
	struct ptpool_record record;

	if (visit->state != PT_LIVE)
		return;
	if (!ptpool_is_debugged(leaks->pool) ||
	    !ptpool_debug_record(leaks->pool, visit->chunk, &record))
		record = (struct ptpool_record){ .size = visit->size - PT_HEADER };
	if (leaks->blocks < LEAKS_LISTED)
		leaks->first[leaks->blocks] = (struct leak){ pt_place_in(visit->heap, visit->chunk),
							     record };
	leaks->blocks++;
	leaks->bytes += record.size;
}

void ptpool_report_leaks(struct ptpool *pool, unsigned long caller)
{
	struct leaks leaks = { .pool = pool };

	ptpool_walk(pool, note_leak, &leaks);
	if (!leaks.blocks)
		return;
	pr_err("%s: destroyed with %zu live block%s (%zu bytes), caller %pS\n", pool->name,
	       leaks.blocks, leaks.blocks == 1 ? "" : "s", leaks.bytes, (void *)caller);

	for (size_t i = 0; i < min_t(size_t, leaks.blocks, LEAKS_LISTED); i++) {
		const struct leak *leak = &leaks.first[i];
		unsigned long *frames;

		if (ptpool_stack_frames(leak->record.stack, &frames))
			pr_err("%s: leaked %u bytes at " PT_PLACE_FORMAT ", allocated by %pS\n",
			       pool->name, leak->record.size, leak->place.heap, leak->place.offset,
			       (void *)frames[0]);
		else
			pr_err("%s: leaked %u bytes at " PT_PLACE_FORMAT "\n", pool->name,
			       leak->record.size, leak->place.heap, leak->place.offset);
	}
}

static void init_limit(struct ratelimit_state *limit, int burst)
{
	ratelimit_state_init(limit, REPORT_INTERVAL, burst);
	/* Its own line would not name the pool. The counters have the totals. */
	ratelimit_set_flags(limit, RATELIMIT_MSG_ON_RELEASE);
}

void ptpool_report_init(struct ptpool *pool)
{
	init_limit(&pool->fault_limit, FAULT_BURST);
	init_limit(&pool->failure_limit, FAILURE_BURST);
	INIT_WORK(&pool->report_work, report_worker);
}

void ptpool_report_exit(struct ptpool *pool)
{
	flush_work(&pool->report_work);
}
