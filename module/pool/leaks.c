// SPDX-License-Identifier: GPL-2.0
/* The blocks that are still live when a pool is destroyed or reset. */
#include <linux/printk.h>

#include "debug.h"
#include "internal.h"
#include "report.h"
#include "sanitizer.h"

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

	if (!pt_state_is_live(visit->state))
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

/* A live block may start anywhere in what is damaged. kmemleak ignores an unknown address. */
static void forget_block(const struct pt_visit *visit, void *data)
{
	bool damaged = visit->state == PT_SET_ASIDE || visit->state >= PT_INVALID;

	if (pt_state_is_live(visit->state))
		ptpool_kmemleak_free(pt_chunk_block(visit->chunk));
	for (u32 offset = 0; damaged && offset < visit->size; offset += PT_ALIGN)
		ptpool_kmemleak_free(pt_chunk_block(visit->chunk) + offset);
}

/* Only kmemleak has to be told of each. */
void ptpool_forget_live_blocks(struct ptpool *pool)
{
	if (IS_ENABLED(CONFIG_DEBUG_KMEMLEAK))
		ptpool_walk(pool, forget_block, NULL);
}
