// SPDX-License-Identifier: GPL-2.0
/**
 * DOC: The pattern that is made to measure
 *
 * Each arena gets one heap, full of large "giant" chunks whose sizes differ only
 * in their last bits, so that the trie that holds them is as deep as it can be. Small
 * "glue" chunks wait in the fastbins or the cache, each between two free giants.
 * Merging one takes three descents: to replace each neighbour with a leaf, and to
 * insert the result among "twins" of about its size.
 *
 * The pool is at its limit, its reserve is laid out in the same way, and its worker
 * has nothing to do. Then one call is timed: a free that flushes a magazine, or an
 * allocation that searches everywhere in vain.
 *
 * Only public functions are called. The pool's headers give the caps to aim at, and
 * let the CPUs be put in the arenas that they would reach only by being busy at once.
 */
#include <linux/cpumask.h>
#include <linux/delay.h>
#include <linux/sizes.h>
#include <linux/workqueue.h>

#include "../../module/pool/arena.h"
#include "bound.h"

/* The caller's own, its fallback, and as many others as an atomic call tries. */
#define MAX_ARENAS 4U
#define GIANTS 32U
#define TWINS 24U

static_assert(2 * PT_FLUSH_CHUNKS < GIANTS && 2 * PT_FAST_CAP < GIANTS);

/* Chunk sizes. */
#define FAST_GLUE PT_DEFAULT_MAX_FAST
#define CACHED_GLUE 512U
#define PIN 2048U
#define UNCACHED (2 * PT_MAX_CACHED_REQUEST)
/* Merged chunks and twins are less than this above twice a giant. */
#define SPREAD (CACHED_GLUE + 2 * GIANTS * PT_ALIGN)

/* What a small class's magazine holds in a large arena. */
#define MAGAZINE_BYTES 8192U
#define DEPTH(size) (MAGAZINE_BYTES / (size))
#define MAX_SPARES DEPTH(FAST_GLUE)
#define MAX_BLOCKS (2 * (GIANTS + TWINS) + 4 * MAX_SPARES + 2)
#define IDLE_MS 3500

struct layout {
	struct ptpool *pool;
	gfp_t gfp;
	u32 giant;
	unsigned int nr_cached, nr_fast;

	void *blocks[MAX_BLOCKS]; /* in address order; NULL once freed */
	unsigned int count;
	size_t bytes;
	void *next; /* where the next block must land */
	int error;

	void **giants[GIANTS], **twins[TWINS];
	void **cached[PT_FLUSH_CHUNKS], **fast[PT_FAST_CAP]; /* in the order of their merging */
	void **cached_spares[MAX_SPARES + 1], **fast_spares[MAX_SPARES + 1];
};

struct plot {
	struct ptpool *pool;
	unsigned int nr_arenas;
	unsigned int cpus[MAX_ARENAS];
	struct layout layouts[MAX_ARENAS], reserve;
};

static size_t heap_bytes(u32 giant)
{
	return (size_t)(GIANTS + 2 * TWINS) * giant + SZ_1M;
}

/* A small chunk is cut down from a larger one, as the cache would round it or fetch a run. */
static void **place(struct layout *layout, size_t size)
{
	void *block = ptpool_alloc(layout->pool, max_t(size_t, size, UNCACHED) - PT_HEADER,
				   layout->gfp);

	if (block && size < UNCACHED)
		block = ptpool_realloc(layout->pool, block, size - PT_HEADER, layout->gfp);
	if (!block)
		layout->error = -ENOMEM;
	else if (layout->next && block != layout->next)
		layout->error = layout->error ?: -EPROTO;
	layout->next = block + size;
	layout->bytes += size;
	layout->blocks[layout->count] = block;
	return &layout->blocks[layout->count++];
}

static void **place_pinned(struct layout *layout, size_t size)
{
	void **block = place(layout, size);

	place(layout, PIN);
	return block;
}

static void release(struct layout *layout, void **block)
{
	ptpool_free(layout->pool, *block);
	*block = NULL;
}

/*
 * Giants enter the trie in rising order, so leaves replace a node in falling order.
 * Each victim is thus the one that has just taken the last one's place at the top.
 */
static unsigned int victim(unsigned int turn)
{
	return turn ? GIANTS - turn : 0;
}

static void place_glue(struct layout *layout, unsigned int *turn, void ***glue, u32 size)
{
	unsigned int before = victim((*turn)++), after = victim((*turn)++);

	layout->giants[before] = place(layout, layout->giant + before * PT_ALIGN);
	*glue = place(layout, size);
	layout->giants[after] = place_pinned(layout, layout->giant + after * PT_ALIGN);
}

static long fill_heap(void *data)
{
	struct layout *layout = data;
	unsigned int turn = 0;

	for (unsigned int i = 0; i < layout->nr_cached; i++)
		place_glue(layout, &turn, &layout->cached[i], CACHED_GLUE);
	for (unsigned int i = 0; i < layout->nr_fast; i++)
		place_glue(layout, &turn, &layout->fast[i], FAST_GLUE);
	for (unsigned int i = 0; i < GIANTS; i++)
		if (!layout->giants[i])
			layout->giants[i] = place_pinned(layout, layout->giant + i * PT_ALIGN);
	for (unsigned int i = 0; i < TWINS; i++)
		layout->twins[i] = place_pinned(layout, 2 * layout->giant + SPREAD -
								(TWINS - i) * 2 * PT_ALIGN);
	for (unsigned int i = 0; i <= DEPTH(CACHED_GLUE); i++)
		layout->cached_spares[i] = place_pinned(layout, CACHED_GLUE);
	for (unsigned int i = 0; i <= DEPTH(FAST_GLUE); i++)
		layout->fast_spares[i] = place_pinned(layout, FAST_GLUE);
	place(layout, heap_bytes(layout->giant) - layout->bytes - 8 * PT_MIN_CHUNK);
	return layout->error;
}

static void free_giants(struct layout *layout)
{
	for (unsigned int i = 0; i < GIANTS; i++)
		release(layout, layout->giants[i]);
	for (unsigned int i = 0; i < TWINS; i++)
		release(layout, layout->twins[i]);
}

/* Small chunks reach the fastbins only from the top of a magazine that overflows. */
static long free_fast_glue(void *data)
{
	struct layout *layout = data;

	for (unsigned int i = layout->nr_fast; i < DEPTH(FAST_GLUE); i++)
		release(layout, layout->fast_spares[i]);
	for (unsigned int i = 0; i < layout->nr_fast; i++)
		release(layout, layout->fast[i]);
	release(layout, layout->fast_spares[0]);
	return this_cpu_read(layout->pool->cpus->arena)->core.fast_chunks == layout->nr_fast ?
		       0 :
		       -EPROTO;
}

static u64 cached_bytes(struct ptpool *pool)
{
	struct ptpool_stats stats;

	ptpool_get_stats(pool, &stats);
	return stats.cached;
}

static int time_flush(struct plot *plot, struct stopwatch *watch)
{
	struct layout *own = plot->layouts;
	u64 cached;

	for (unsigned int i = PT_FLUSH_CHUNKS; i < DEPTH(CACHED_GLUE); i++)
		release(own, own->cached_spares[i]);
	for (unsigned int i = PT_FLUSH_CHUNKS; i--;) {
		struct layout *layout = &plot->layouts[i % plot->nr_arenas];

		release(layout, layout->cached[i / plot->nr_arenas]);
	}

	cached = cached_bytes(plot->pool);
	stopwatch_free(watch, plot->pool, *own->cached_spares[0]);
	*own->cached_spares[0] = NULL;
	/* The pattern no longer fits the cache if nothing has left it. */
	return cached_bytes(plot->pool) < cached + CACHED_GLUE ? 0 : -EPROTO;
}

/* A plain request is just above every free chunk. An aligned one has many near misses. */
static int time_alloc(struct plot *plot, struct stopwatch *watch, size_t align)
{
	size_t size = 2 * plot->reserve.giant +
		      (align ? SPREAD / 2 : SPREAD - PT_ALIGN - PT_HEADER);
	void *block;

	block = stopwatch_alloc(watch, plot->pool, size, align);
	ptpool_free(plot->pool, block);
	/* One that succeeds has not gone the longest way. */
	return block ? -EPROTO : 0;
}

struct trial {
	struct plot *plot;
	struct stopwatch *watch;
	enum call call;
};

static long time_call(void *data)
{
	const struct trial *trial = data;

	if (trial->call == CALL_FREE)
		return time_flush(trial->plot, trial->watch);
	return time_alloc(trial->plot, trial->watch, trial->call == CALL_ALIGNED ? SZ_4K : 0);
}

/* The reserve is filled by atomic calls, which go there once the CPU's own arena is full. */
static int lay_out(struct plot *plot)
{
	int error = 0;

	for (unsigned int i = 0; i < plot->nr_arenas && !error; i++)
		error = work_on_cpu(plot->cpus[i], fill_heap, &plot->layouts[i]);
	error = error ?: work_on_cpu(plot->cpus[0], fill_heap, &plot->reserve);
	if (error)
		return error;
	for (unsigned int i = 0; i < plot->nr_arenas; i++)
		free_giants(&plot->layouts[i]);
	free_giants(&plot->reserve);

	/* A tick would merge the glue, so that is freed once the ticks have stopped. */
	msleep(IDLE_MS);
	for (unsigned int i = 0; i < plot->nr_arenas && !error && plot->layouts[i].nr_fast; i++)
		error = work_on_cpu(plot->cpus[i], free_fast_glue, &plot->layouts[i]);
	return error;
}

/* The helpers are the last CPUs, so that a search has to pass empty arenas to find theirs. */
static void choose_cpus(struct plot *plot)
{
	struct ptpool_arena *own = NULL;

	for (unsigned int i = 0; i < plot->nr_arenas; i++) {
		struct ptpool_cpu *local;

		plot->cpus[i] = cpumask_nth(i ? num_online_cpus() - i : 0, cpu_online_mask);
		local = per_cpu_ptr(plot->pool->cpus, plot->cpus[i]);
		local->arena = local->home;
		if (own)
			own->fallback = local->home;
		else
			own = local->home;
	}
}

static void clear(struct layout *layout)
{
	for (unsigned int i = 0; i < layout->count; i++)
		release(layout, &layout->blocks[i]);
}

static int run_trial(struct trial *trial, u32 giant, unsigned int nr_arenas)
{
	const struct ptpool_config config = {
		.name = "bench",
		.heap_size = heap_bytes(giant),
		.reserve = heap_bytes(giant),
		.limit = size_mul(heap_bytes(giant), nr_arenas + 1),
	};
	struct plot *plot = trial->plot;
	int error;

	memset(plot, 0, sizeof(*plot));
	plot->nr_arenas = nr_arenas;
	plot->pool = ptpool_create(&config);
	if (IS_ERR(plot->pool))
		return PTR_ERR(plot->pool);
	plot->reserve.pool = plot->pool;
	plot->reserve.giant = giant;
	plot->reserve.gfp = GFP_NOWAIT;
	for (unsigned int i = 0; i < nr_arenas; i++) {
		struct layout *layout = &plot->layouts[i];

		*layout = plot->reserve;
		layout->gfp = GFP_KERNEL;
		/* A free merges cached chunks, and an allocation fast ones. */
		if (trial->call == CALL_FREE)
			layout->nr_cached = DIV_ROUND_UP(PT_FLUSH_CHUNKS, nr_arenas);
		else
			layout->nr_fast = PT_FAST_CAP;
	}

	choose_cpus(plot);
	error = lay_out(plot) ?: work_on_cpu(plot->cpus[0], time_call, trial);
	for (unsigned int i = 0; i < nr_arenas; i++)
		clear(&plot->layouts[i]);
	clear(&plot->reserve);
	ptpool_destroy(plot->pool);
	return error;
}

/* Giants have params->min_size, in params->threads arenas. */
int bench_tries(struct seq_file *out, const struct bench_params *params)
{
	struct stopwatch watch;
	struct trial trial = { .watch = &watch };
	int error = stopwatch_init(&watch);

	if (error)
		return error;
	if (!params->threads || params->threads > min(MAX_ARENAS, num_online_cpus()) ||
	    params->min_size < SZ_512K || params->min_size > SZ_16M ||
	    !is_power_of_2(params->min_size))
		return -EINVAL;
	trial.plot = kvmalloc(sizeof(*trial.plot), GFP_KERNEL);
	if (!trial.plot)
		return -ENOMEM;
	for (trial.call = 0; trial.call < NR_CALLS && !error; trial.call++)
		error = run_trial(&trial, params->min_size, params->threads);
	kvfree(trial.plot);
	stopwatch_print(&watch, out);
	return error;
}
