// SPDX-License-Identifier: GPL-2.0
/* Plays a trace on a pool or on kvmalloc, and prints mapped and live bytes as it goes. */
#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/sizes.h>

#include "trace.h"

#define SAMPLES 150
/* The counters are slow to add up, so they are read after so many bytes of requests. */
#define WEIGH_EVERY SZ_128K

struct player {
	struct subject subject;
	bool atomic;
	size_t calls, failed, unweighed;
	size_t live, peak_live;
	long slab_before, vmalloced;
	u64 mapped, peak_mapped;
	/* The highest values since the last sample. */
	size_t high_live;
	u64 high_mapped;
};

/* This counts kmalloc's large blocks too. The CPUs' unfolded parts can come to megabytes. */
static long slab_bytes(void)
{
	long pages = atomic_long_read(&vm_node_stat[NR_SLAB_UNRECLAIMABLE_B]);
	int node, cpu;

	for_each_online_node(node)
		for_each_online_cpu(cpu)
			pages += per_cpu_ptr(NODE_DATA(node)->per_cpu_nodestats, cpu)
					 ->vm_node_stat_diff[NR_SLAB_UNRECLAIMABLE_B];
	return pages * PAGE_SIZE;
}

static void weigh(struct player *player)
{
	struct ptpool_stats stats;

	player->unweighed = 0;
	if (player->subject.pool) {
		ptpool_get_stats(player->subject.pool, &stats);
		player->mapped = stats.mapped;
		player->peak_mapped = stats.peak_mapped;
	} else {
		player->mapped = max(slab_bytes() - player->slab_before, 0L) + player->vmalloced;
		player->peak_mapped = max(player->peak_mapped, player->mapped);
	}
	player->high_mapped = max(player->high_mapped, player->mapped);
}

static size_t vmalloc_bytes(const struct bench_block *block)
{
	return is_vmalloc_addr(block->ptr) ? PAGE_ALIGN(block->size) : 0;
}

static void *request(struct player *player, struct bench_block *block, size_t size)
{
	struct subject *subject = &player->subject;
	gfp_t gfp = (player->atomic ? GFP_ATOMIC : GFP_KERNEL) | __GFP_NOWARN;

	if (subject->pool)
		return ptpool_realloc(subject->pool, block->ptr, size, gfp);
	if (block->ptr)
		return subject_realloc(subject, SUBJECT_KVMALLOC, block->ptr, block->size, size);
	return player->atomic ? kmalloc(size, gfp) : kvmalloc(size, gfp);
}

static void call(struct player *player, struct bench_block *block, size_t size)
{
	struct bench_block now = { size ? request(player, block, size) : NULL, size };

	player->calls++;
	if (size && !now.ptr) {
		player->failed++;
		return;
	}
	if (!size)
		subject_free(&player->subject, player->subject.kind, block->ptr, block->size);
	player->vmalloced += vmalloc_bytes(&now) - vmalloc_bytes(block);
	player->live += size - block->size;
	player->peak_live = max(player->peak_live, player->live);
	player->high_live = max(player->high_live, player->live);
	*block = now;

	player->unweighed += size;
	if (player->unweighed >= WEIGH_EVERY)
		weigh(player);
}

static int obey(struct player *player, const struct bench_op *op)
{
	switch (op->slot) {
	case BENCH_CPU:
		return set_cpus_allowed_ptr(current, cpumask_of(op->size % num_online_cpus()));
	case BENCH_PAUSE:
		return msleep_interruptible(op->size) ? -EINTR : 0;
	case BENCH_TRIM:
		if (player->subject.pool)
			ptpool_trim(player->subject.pool);
		return 0;
	case BENCH_ATOMIC:
		player->atomic = op->size;
		return 0;
	default:
		return -EINVAL;
	}
}

static void print_sample(struct seq_file *out, struct player *player)
{
	weigh(player);
	seq_printf(out, "calls=%zu failed=%zu live=%zu high_live=%zu peak_live=%zu ", player->calls,
		   player->failed, player->live, player->high_live, player->peak_live);
	seq_printf(out, "mapped=%llu high_mapped=%llu peak_mapped=%llu\n", player->mapped,
		   player->high_mapped, player->peak_mapped);
	player->high_live = player->live;
	player->high_mapped = player->mapped;
}

static int play(struct seq_file *out, struct player *player, const struct trace *trace)
{
	size_t interval = DIV_ROUND_UP(trace->count, SAMPLES);
	int error = set_cpus_allowed_ptr(current, cpumask_of(0));

	player->slab_before = slab_bytes();
	for (size_t i = 0; i < trace->count && !error; i++) {
		const struct bench_op *op = &trace->ops[i];

		if (!(i % interval))
			print_sample(out, player);
		if (bench_is_directive(op))
			error = obey(player, op);
		else
			call(player, &trace->blocks[op->slot], op->size);
		cond_resched();
	}
	print_sample(out, player);
	return error;
}

int bench_footprint(struct seq_file *out, const struct bench_params *params)
{
	const struct ptpool_config config = {
		.name = "bench",
		.arenas = params->arenas,
		.limit = params->limit,
	};
	struct player player = { .subject.kind = SUBJECT_KVMALLOC };
	struct subject *subject = &player.subject;
	struct trace trace = {};
	int error;

	if (sysfs_streq(params->subject, "ptpool"))
		*subject = (struct subject){ SUBJECT_PTPOOL, ptpool_create(&config) };
	else if (!sysfs_streq(params->subject, "kvmalloc"))
		return -EINVAL;
	error = PTR_ERR_OR_ZERO(subject->pool) ?: trace_read(&trace, params->trace);
	if (!error) {
		error = play(out, &player, &trace);
		bench_free_all(subject, subject->kind, trace.blocks, trace.slots);
	}
	subject_close(subject);
	trace_release(&trace);
	return error;
}
