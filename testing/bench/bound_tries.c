// SPDX-License-Identifier: GPL-2.0
/**
 * DOC: The deepest tries
 *
 * A pool of one heap is filled with pairs of large chunks, with a small chunk inside each pair.
 * The sizes of the large chunks differ only in their last bits, so that the trie that holds them
 * once they are free is as deep as it can be.
 *
 * Then the small chunks are freed. Whichever of them a cache flushes, it merges with two large
 * chunks, which takes three descents: to replace each neighbour with a leaf, and to insert the
 * result among the pairs that have merged before. Last comes a request that just misses those
 * pairs. The pool is at its limit, so that request tries all that an atomic call may.
 */
#include <linux/sizes.h>

#include "../../module/core/arena.h"
#include "bound.h"

#define PAIRS 128
/* Chunk sizes. No cache takes or rounds a large chunk. */
#define LARGE_CHUNK SZ_2M
#define PIN_CHUNK SZ_2K
#define MAX_SMALL_CHUNK SZ_1K
/* No large chunk is this much above LARGE_CHUNK. */
#define SPREAD (2 * PAIRS * PT_ALIGN)
#define HEAP_BYTES ((size_t)(2 * PAIRS + 2) * LARGE_CHUNK)

struct layout {
	struct ptpool *pool;
	void *large[2 * PAIRS];
	void *small[PAIRS];
	void *next; /* where the next block must land */
	int error;
};

/* A small chunk is cut down from a large one, as a cache would round it or fetch a run. */
static void *place(struct layout *layout, size_t size)
{
	void *block = ptpool_alloc(layout->pool, max_t(size_t, size, LARGE_CHUNK) - PT_HEADER,
				   GFP_KERNEL);

	if (block && size < LARGE_CHUNK)
		block = ptpool_realloc(layout->pool, block, size - PT_HEADER, GFP_KERNEL);
	if (!block)
		layout->error = layout->error ?: -ENOMEM;
	else if (layout->next && block != layout->next)
		layout->error = layout->error ?: -EPROTO;
	layout->next = block + size;
	return block;
}

static int lay_out(struct layout *layout, size_t small_chunk)
{
	for (unsigned int i = 0; i < PAIRS && !layout->error; i++) {
		layout->large[2 * i] = place(layout, LARGE_CHUNK + 2 * i * PT_ALIGN);
		layout->small[i] = place(layout, small_chunk);
		layout->large[2 * i + 1] = place(layout, LARGE_CHUNK + (2 * i + 1) * PT_ALIGN);
		place(layout, PIN_CHUNK);
	}
	if (layout->error)
		return layout->error;
	for (unsigned int i = 0; i < 2 * PAIRS; i++)
		ptpool_free(layout->pool, layout->large[i]);
	ptpool_trim(layout->pool);
	return 0;
}

/* A plain request is just above every free chunk. An aligned one has many near misses. */
static void time_calls(struct layout *layout, struct stopwatch *watch, size_t align)
{
	size_t size = 2 * LARGE_CHUNK + (align ? SPREAD : 2 * SPREAD + MAX_SMALL_CHUNK);

	for (unsigned int i = 0; i < PAIRS; i++)
		stopwatch_free(watch, layout->pool, layout->small[i]);
	stopwatch_alloc(watch, layout->pool, size, align);
}

static int run_trial(struct stopwatch *watch, size_t small_chunk, size_t align)
{
	const struct ptpool_config config = {
		.name = "bench",
		.heap_size = HEAP_BYTES,
		.limit = HEAP_BYTES,
	};
	static struct layout layout;
	int error;

	layout = (struct layout){ .pool = ptpool_create(&config) };
	if (IS_ERR(layout.pool))
		return PTR_ERR(layout.pool);
	error = lay_out(&layout, small_chunk);
	if (!error)
		time_calls(&layout, watch, align);
	ptpool_reset(layout.pool);
	ptpool_destroy(layout.pool);
	return error;
}

int bench_tries(struct seq_file *out, const struct bench_params *params)
{
	struct stopwatch watch;
	int error = stopwatch_init(&watch);

	/* A free merges the larger small chunks. The others wait in a fastbin for a request. */
	for (size_t align = 0; align <= SZ_64K && !error; align += SZ_64K)
		error = run_trial(&watch, MAX_SMALL_CHUNK, align) ?:
				run_trial(&watch, PT_DEFAULT_MAX_FAST, align);
	if (!error)
		stopwatch_print(&watch, out);
	return error;
}
