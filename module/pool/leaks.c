// SPDX-License-Identifier: GPL-2.0
/* The report of the blocks that are live when a pool is destroyed. */
#include <linux/printk.h>

#include "arena.h"
#include "debug.h"
#include "leaks.h"
#include "report.h"

#define LEAKS_LISTED 8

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
