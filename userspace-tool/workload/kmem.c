// SPDX-License-Identifier: GPL-2.0
/*
 * Two kinds of call are traced as two events, which other CPUs' events may separate:
 *
 * - A kmalloc of more than KMALLOC_SLAB_MAX is reported first from inside the allocator and then
 *   for its caller, unless its size is a constant or the kernel is 6.1.
 * - A krealloc that moves its block is a kmalloc for its caller, and then a kfree by krealloc.
 *   One that fits into the old block has no event at all.
 *
 * So events wait in a queue, where the second of a pair finds the first. When they leave it they
 * are held against the live blocks, which are numbered from 1.
 */
#include <glib.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "kmem.h"
#include "support/memory.h"

#define SMALLEST_PAGE 4096

struct waiting {
	struct kmem_event event;
	uint64_t old_address; /* krealloc */
	bool repeated; /* it is the second report of its call */
};

struct live {
	uint64_t address; /* first, as it is the key */
	uint64_t id;
};

struct kmem {
	GQueue waiting;
	GHashTable *live;
	uint64_t last_id;
	unsigned int cpu;
	char id[sizeof("18446744073709551615")];
};

struct kmem *kmem_new(void)
{
	struct kmem *kmem = g_new0(struct kmem, 1);

	kmem->live = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	kmem->cpu = UINT_MAX;
	return kmem;
}

void kmem_free(struct kmem *kmem)
{
	g_queue_clear_full(&kmem->waiting, g_free);
	g_hash_table_unref(kmem->live);
	g_free(kmem);
}

static bool has_same_address(const struct kmem_event *earlier, const struct kmem_event *event)
{
	return earlier->address == event->address && (event->address || earlier->cpu == event->cpu);
}

/* The search for krealloc's new block stops at the event that handed out the old one. */
static bool is_new_or_old_block(const struct kmem_event *earlier, const struct kmem_event *event)
{
	return earlier->address == event->address ||
	       (earlier->verb == VERB_ALLOC && earlier->cpu == event->cpu);
}

static struct waiting *find_latest(const struct kmem *kmem, const struct kmem_event *event,
				   bool (*matches)(const struct kmem_event *earlier,
						   const struct kmem_event *event))
{
	const GList *link = kmem->waiting.tail;

	for (int i = 0; link && i < KMEM_PAIR_DISTANCE; i++, link = link->prev)
		if (matches(&((struct waiting *)link->data)->event, event))
			return link->data;
	return NULL;
}

static bool join_second_report(struct kmem *kmem, const struct kmem_event *event)
{
	struct waiting *first = find_latest(kmem, event, has_same_address);

	if (!first || first->repeated || first->event.size != event->size ||
	    first->event.site == event->site)
		return false;
	first->event = *event;
	first->repeated = true;
	return true;
}

static bool join_krealloc(struct kmem *kmem, const struct kmem_event *event)
{
	struct waiting *first = find_latest(kmem, event, is_new_or_old_block);

	if (!first || first->old_address || first->event.caller != CALLER_WANTED ||
	    !first->event.address || first->event.address == event->address)
		return false;
	first->old_address = event->address;
	return true;
}

void kmem_add(struct kmem *kmem, const struct kmem_event *event)
{
	struct waiting *waiting;

	if (event->verb == VERB_FREE && !event->address)
		return;
	if (event->verb == VERB_FREE && event->caller == CALLER_KREALLOC &&
	    join_krealloc(kmem, event))
		return;
	if (event->size > KMALLOC_SLAB_MAX && join_second_report(kmem, event))
		return;
	waiting = memory_alloc(sizeof(*waiting));
	waiting->event = *event;
	g_queue_push_tail(&kmem->waiting, waiting);
}

/*
 * Newer kernels' kvmalloc() withholds direct reclaim from a request of more than a page, since it
 * can fall back on vmalloc(). __GFP_IO then still shows that its caller could sleep.
 */
static bool could_sleep(const struct kmem_event *event)
{
	return (event->gfp & KMEM_GFP_DIRECT_RECLAIM) ||
	       ((event->gfp & KMEM_GFP_IO) && event->size > SMALLEST_PAGE);
}

/* Forgets the block at an address. Returns its ID, or 0 if none is known there. */
static uint64_t take(struct kmem *kmem, uint64_t address)
{
	const struct live *block = g_hash_table_lookup(kmem->live, &address);
	uint64_t id = block ? block->id : 0;

	g_hash_table_remove(kmem->live, &address);
	return id;
}

static void name_block(struct kmem *kmem, struct op *op, uint64_t id)
{
	snprintf(kmem->id, sizeof(kmem->id), "%" PRIu64, id);
	op->id = kmem->id;
}

static void make_request(struct kmem *kmem, const struct waiting *waiting, struct op *op)
{
	const struct kmem_event *event = &waiting->event;
	struct live *block;
	uint64_t old_id;

	op->size = event->size;
	op->atomic = !could_sleep(event);
	if (!event->address) {
		op->verb = VERB_FAILED;
		return;
	}
	old_id = take(kmem, waiting->old_address);
	block = memory_alloc(sizeof(*block));
	*block = (struct live){ event->address, old_id ?: ++kmem->last_id };
	g_hash_table_add(kmem->live, block);
	op->verb = old_id ? VERB_REALLOC : VERB_ALLOC;
	name_block(kmem, op, block->id);
	op->kmalloc_bytes = event->kmalloc_bytes;
}

/*
 * An event stays at the head of the queue until it has nothing more to give: a change of CPU, the
 * end of the block at its address, and its own request. Any event ends that block, because
 * kfree_rcu() and kfree_bulk() are not traced and show only when the address is used again.
 */
bool kmem_next(struct kmem *kmem, unsigned int held, struct op *op)
{
	while (kmem->waiting.length > held) {
		const struct waiting *waiting = g_queue_peek_head(&kmem->waiting);
		const struct kmem_event *event = &waiting->event;
		bool is_request = event->verb == VERB_ALLOC && event->caller == CALLER_WANTED;
		bool ends_block = g_hash_table_contains(kmem->live, &event->address);

		*op = (struct op){ .line = event->line };
		if ((is_request || ends_block) && event->cpu != kmem->cpu) {
			op->verb = VERB_CPU;
			op->cpu = event->cpu;
			kmem->cpu = event->cpu;
			return true;
		}
		if (ends_block) {
			op->verb = VERB_FREE;
			name_block(kmem, op, take(kmem, event->address));
			return true;
		}
		if (is_request)
			make_request(kmem, waiting, op);
		g_free(g_queue_pop_head(&kmem->waiting));
		if (is_request)
			return true;
	}
	return false;
}
