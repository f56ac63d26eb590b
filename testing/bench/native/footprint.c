// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: footprint PACKED CPUS ARENAS LIMIT
 *
 * Plays a trace on a pool, with its workers running and time passing, and prints
 * what the pool had mapped at its peak and at the end.
 */
#include <linux/smp.h>

#include "sim.h"
#include "trace.h"

/* About the pace of a busy driver. */
#define CALLS_PER_MS 1000

struct player {
	struct ptpool *pool;
	bool atomic;
	size_t live, peak_live, failed;
};

static void obey(struct player *player, const struct bench_op *op)
{
	switch (op->slot) {
	case BENCH_CPU:
		sim_set_cpu(op->size % nr_cpu_ids);
		break;
	case BENCH_PAUSE:
		sim_advance(op->size);
		break;
	case BENCH_TRIM:
		ptpool_trim(player->pool);
		break;
	case BENCH_ATOMIC:
		player->atomic = op->size;
		break;
	}
}

static void call(struct player *player, struct bench_block *block, size_t size)
{
	gfp_t gfp = (player->atomic ? GFP_ATOMIC : GFP_KERNEL) | __GFP_NOWARN;
	void *ptr = NULL;

	sim_set_atomic(player->atomic);
	if (!size)
		ptpool_free(player->pool, block->ptr);
	else if (block->ptr)
		ptr = ptpool_realloc(player->pool, block->ptr, size, gfp);
	else
		ptr = ptpool_alloc(player->pool, size, gfp);
	sim_set_atomic(false);

	if (size && !ptr) {
		player->failed++;
		return;
	}
	player->live += size - block->size;
	player->peak_live = max(player->peak_live, player->live);
	*block = (struct bench_block){ ptr, size };
}

int main(int argc, char **argv)
{
	struct ptpool_config config = {};
	struct sim_config machine = {};
	struct player player = {};
	struct ptpool_stats stats;
	struct trace trace;

	if (argc != 5)
		error(EXIT_FAILURE, 0, "usage: footprint PACKED CPUS ARENAS LIMIT");
	trace_map(&trace, argv[1]);
	machine.cpus = strtoul(argv[2], NULL, 10);
	config.arenas = strtoul(argv[3], NULL, 10);
	config.limit = strtoul(argv[4], NULL, 10);
	if (!machine.cpus || sim_start(&machine))
		error(EXIT_FAILURE, 0, "cannot simulate %s CPUs", argv[2]);
	player.pool = ptpool_create(&config);
	if (IS_ERR(player.pool))
		error(EXIT_FAILURE, -PTR_ERR(player.pool), "cannot create a pool");

	for (size_t i = 0; i < trace.count; i++) {
		const struct bench_op *op = &trace.ops[i];

		if (bench_is_directive(op))
			obey(&player, op);
		else
			call(&player, &trace.blocks[op->slot], op->size);
		if (!((i + 1) % CALLS_PER_MS))
			sim_advance(1);
	}
	ptpool_get_stats(player.pool, &stats);
	printf("peak_live=%zu peak_mapped=%llu live=%zu mapped=%llu failed=%zu heap_maps=%llu\n",
	       player.peak_live, stats.peak_mapped, player.live, stats.mapped, player.failed,
	       stats.heap_maps);
	if (ptpool_check(player.pool) || sim_counters.warnings)
		error(EXIT_FAILURE, 0, "%s: the pool is not sound", argv[1]);
	return EXIT_SUCCESS;
}
