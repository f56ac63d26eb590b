// SPDX-License-Identifier: GPL-2.0
/*
 * ptpool, kmalloc and the empty loop take turns, so that a busy spell of the host hits them all.
 * Each turn prints a line of KEY=VALUE words, with times in picoseconds for a step.
 */
#include <linux/mm.h>
#include <linux/sort.h>

#include "loads.h"
#include "machine.h"
#include "mapping.h"

/* Rounds in a turn, of which the lower quartile counts. */
#define ROUNDS 9
#define TRACE_ROUNDS 5
/* A round has this many steps, or fewer if it would otherwise write more bytes than this. */
#define ROUND_STEPS 8192UL
#define ROUND_BYTES SZ_64M
#define WARM_UP_ROUNDS 16

enum side {
	SIDE_PTPOOL,
	SIDE_KMALLOC,
	SIDE_LOOP,
	NR_SIDES
};

static struct player players[NR_SIDES];

static enum subject_kind kind_of(const struct clock_job *job, enum side side)
{
	switch (side) {
	case SIDE_PTPOOL:
		/* This shape times what a pool pays for a heap. */
		return job->shape == SHAPE_MAP ? SUBJECT_VMALLOC : SUBJECT_PTPOOL;
	case SIDE_KMALLOC:
		if (job->shape == SHAPE_BULK)
			return SUBJECT_KMEM_CACHE;
		return job->shape == SHAPE_TRACE ? SUBJECT_KVMALLOC : SUBJECT_KMALLOC;
	default:
		return SUBJECT_EMPTY;
	}
}

static void init_player(const struct clock_job *job, enum side side, struct ptpool *pool)
{
	size_t bytes = ALIGN(job->slots * sizeof(struct bench_block), PMD_SIZE);
	struct player *player = &players[side];

	player->job = job;
	player->subject = (struct subject){
		.kind = kind_of(job, side),
		.checked = job->checked && side != SIDE_LOOP,
		.pool = pool,
		.nothing = host_map(0, (size_t)job->min_size << job->octaves ?: 1, false),
	};
	player->load = (struct bench_load){
		.blocks = memset(host_map(0, bytes, true), 0, bytes),
		.slots = job->slots,
		.min_size = job->min_size,
		.octaves = job->octaves,
		.random = job->seed,
	};
	if (job->shape == SHAPE_BULK)
		player->bulk = host_map(0, job->slots * sizeof(*player->bulk), false);
	if (player->subject.kind == SUBJECT_KMEM_CACHE)
		player->subject.cache = kmem_cache_create("bench", job->min_size, 0, SLAB_PANIC,
							  NULL);
}

static size_t steps_in_round(const struct clock_job *job)
{
	bool writes_blocks = job->zeroed || job->checked || job->shape == SHAPE_MAP;

	if (!writes_blocks || job->shape == SHAPE_TRACE)
		return ROUND_STEPS;
	return min(ROUND_STEPS, ROUND_BYTES / (job->live_bytes / job->slots));
}

static u64 time_round(struct player *player)
{
	size_t steps = steps_in_round(player->job);
	u64 start = timer_now(), ns;

	steps = load_play(player, steps);
	ns = timer_now() - start;
	work_run_due();
	return ns * 1000 / steps;
}

static int compare_times(const void *a, const void *b)
{
	return cmp_int(*(const u64 *)a, *(const u64 *)b);
}

static u64 time_turn(struct player *player)
{
	unsigned int rounds = player->job->shape == SHAPE_TRACE ? TRACE_ROUNDS : ROUNDS;
	u64 times[ROUNDS];

	for (unsigned int i = 0; i < rounds; i++)
		times[i] = time_round(player);
	sort(times, rounds, sizeof(*times), compare_times, NULL);
	return times[rounds / 4];
}

/* Long enough for the caches to settle, and for each slot to be replaced a few times. */
static void warm_up(struct player *player)
{
	const struct clock_job *job = player->job;
	size_t rounds = max(WARM_UP_ROUNDS, 4 * job->slots / steps_in_round(job));

	load_first_pass(player);
	if (job->shape == SHAPE_TRACE)
		rounds = TRACE_ROUNDS;
	while (rounds--)
		time_round(player);
}

static void print_turn(const u64 *times, struct ptpool *pool)
{
	struct ptpool_stats stats;

	ptpool_get_stats(pool, &stats);
	host_print("ptpool=%llu kmalloc=%llu loop=%llu peak_mapped=%llu", times[SIDE_PTPOOL],
		   times[SIDE_KMALLOC], times[SIDE_LOOP], stats.peak_mapped);
}

static void run_warm(const struct clock_job *job, struct ptpool *pool)
{
	enum side sides = job->pool_only ? SIDE_PTPOOL + 1 : NR_SIDES;
	u64 times[NR_SIDES] = {};

	for (enum side side = 0; side < sides; side++)
		warm_up(&players[side]);
	for (unsigned int turn = 0; turn < job->turns; turn++) {
		for (enum side side = 0; side < sides; side++)
			times[side] = time_turn(&players[side]);
		print_turn(times, pool);
		host_print("\n");
	}
}

/* Return: what is left of @bytes. */
static long write_to_runs(struct list_head *runs, unsigned int order, long bytes)
{
	struct page *page;

	list_for_each_entry(page, runs, buddy_list) {
		if (bytes <= 0)
			break;
		memset(page_address(page), 0, PAGE_SIZE << order);
		bytes -= PAGE_SIZE << order;
	}
	return bytes;
}

/*
 * A kernel takes no page faults in its direct map, but this process does. So write to the pages
 * that the page allocator will hand out next: its smallest free runs, and then the first on each
 * list. That also empties the processor's caches.
 */
static void fault_in_free_pages(long bytes)
{
	struct zone *zone = &NODE_DATA(0)->node_zones[ZONE_NORMAL];

	for (unsigned int order = 0; order < NR_PAGE_ORDERS; order++)
		for (unsigned int type = 0; type < MIGRATE_TYPES; type++)
			bytes = write_to_runs(&zone->free_area[order].free_list[type], order,
					      bytes);
}

/* The seed decides who goes first, as the second finds the page allocator in another state. */
static void run_cold(const struct clock_job *job, struct ptpool *pool)
{
	unsigned long mappings[NR_SIDES];
	u64 times[NR_SIDES];

	for (unsigned int i = 0; i < NR_SIDES; i++) {
		enum side side = job->seed % 2 ? i : NR_SIDES - 1 - i;
		unsigned long before = mapping_count();
		size_t calls;
		u64 start;

		if (side != SIDE_LOOP)
			fault_in_free_pages(2 * job->live_bytes + SZ_64M);
		start = timer_now();
		calls = load_first_pass(&players[side]);
		times[side] = (timer_now() - start) * 1000 / calls;
		mappings[side] = mapping_count() - before;
	}
	print_turn(times, pool);
	host_print(" mappings=%lu\n", mappings[SIDE_PTPOOL]);
}

void clock_run(const struct clock_job *job)
{
	struct ptpool *pool;

	work_run_due();
	pool = ptpool_create(&(struct ptpool_config){ .heap_size = job->heap_size });
	if (IS_ERR(pool))
		host_die("cannot create a pool: error %ld", PTR_ERR(pool));
	for (enum side side = 0; side < NR_SIDES; side++)
		init_player(job, side, pool);
	if (job->cold)
		run_cold(job, pool);
	else
		run_warm(job, pool);
	if (job->checked && ptpool_check(pool))
		host_die("the pool is damaged");
}
