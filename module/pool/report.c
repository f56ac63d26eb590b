// SPDX-License-Identifier: GPL-2.0
/* Counting and logging faults and failures. */
#include <linux/moduleparam.h>
#include <linux/printk.h>

#include "report.h"

#define REPORT_INTERVAL (5 * HZ)
#define FAULT_BURST 10
#define FAILURE_BURST 5

static bool warn_on_corruption;
module_param(warn_on_corruption, bool, 0644);
MODULE_PARM_DESC(warn_on_corruption, "WARN on damage and bad pointers (default: off)");

static void warn_if_asked(void)
{
	WARN(READ_ONCE(warn_on_corruption), pr_fmt("corruption detected\n"));
}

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
	warn_if_asked();
}

void ptpool_report_wrong_pool(struct ptpool *pool, const struct ptpool *owner,
			      struct pt_place place, unsigned long caller)
{
	atomic_long_inc(&pool->faults[PT_FAULT_WRONG_POOL]);
	if (!__ratelimit(&pool->fault_limit))
		return;
	pr_err("%s: %s at " PT_PLACE_FORMAT " of %s, caller %pS\n", pool->name,
	       pt_fault_name(PT_FAULT_WRONG_POOL), place.heap, place.offset, owner->name,
	       (void *)caller);
	warn_if_asked();
}

/* A limit of its own, so that a stack does not cost the pool one of its reports. */
void ptpool_report_owner(struct ptpool *pool, struct pt_place place, const unsigned long *frames,
			 unsigned int count)
{
	static DEFINE_RATELIMIT_STATE(limit, REPORT_INTERVAL, FAULT_BURST);

	if (!__ratelimit(&limit))
		return;
	pr_err("%s: the overflowed block at " PT_PLACE_FORMAT " %s\n", pool->name, place.heap,
	       place.offset, count ? "was allocated by:" : "has lost its allocating stack");
	for (unsigned int i = 0; i < count; i++)
		pr_err("  %pS\n", (void *)frames[i]);
}

void ptpool_report_no_pool(unsigned long caller)
{
	static DEFINE_RATELIMIT_STATE(limit, REPORT_INTERVAL, FAULT_BURST);

	if (!__ratelimit(&limit))
		return;
	pr_err("free without a pool, caller %pS\n", (void *)caller);
	warn_if_asked();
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
	warn_if_asked();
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
	case -ENODEV:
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
		return READ_ONCE(pool->reserve_size) ? "empty reserve" :
						       "empty reserve (none is configured)";
	case PTPOOL_FAILED_TOO_LARGE:
		if (error == -ENODEV)
			return "no such node";
		return error == -EINVAL ? "alignment is not a power of two" : "too large";
	default:
		return "no backing memory";
	}
}

/* Return: whether the failure should be printed. */
bool ptpool_count_failure(struct ptpool *pool, const struct ptpool_request *request)
{
	atomic_long_inc(&pool->failures[failure_of(request->error)]);
	/* A caller with __GFP_NOFAIL does not check, so the log has to explain what follows. */
	return (!(request->gfp & __GFP_NOWARN) || ptpool_must_not_fail(request)) &&
	       __ratelimit(&pool->failure_limit);
}

/* @largest is the largest free chunk that the caller could have used. */
void ptpool_print_failure(struct ptpool *pool, const struct ptpool_request *request, u32 largest)
{
	pr_warn("%s: %sallocation of %zu bytes failed: %s; largest free block %u, mapped %zu, caller %pS\n",
		pool->name, ptpool_may_sleep(request) ? "" : "atomic ", request->size,
		reason_for(pool, request->error), max(largest, PT_HEADER) - PT_HEADER,
		READ_ONCE(pool->mapped), (void *)request->caller);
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
}
