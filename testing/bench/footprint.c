// SPDX-License-Identifier: GPL-2.0
/* A long run on one pool whose mix of sizes shifts. Nothing here trims it. */
#include <linux/delay.h>
#include <linux/sizes.h>

#include "bench.h"

/* Long enough for the pool to give back its empty heaps unasked. */
#define PAUSE_MS 3500

static const struct phase {
	u32 min_size;
	u32 octaves;
} phases[] = { { 16, 3 }, { 512, 3 }, { 32, 3 }, { 16, 10 }, { 128, 3 }, { 16, 2 } };

static u64 mapped_bytes(struct ptpool *pool)
{
	struct ptpool_stats stats;

	ptpool_get_stats(pool, &stats);
	return stats.mapped;
}

/* Churn, and make sure that no block of an earlier phase is left. */
static bool play_phase(struct subject *subject, struct bench_load *load, size_t steps)
{
	if (!load->blocks->ptr && !bench_fill_all(subject, SUBJECT_PTPOOL, load))
		return false;
	if (!bench_steps(subject, SUBJECT_PTPOOL, load, steps))
		return false;
	for (u32 slot = 0; slot < load->slots; slot++) {
		ptpool_free(subject->pool, load->blocks[slot].ptr);
		if (!bench_fill(subject, SUBJECT_PTPOOL, &load->blocks[slot], bench_size(load)))
			return false;
	}
	return true;
}

static int play_phases(struct seq_file *out, struct subject *subject, struct bench_load *load,
		       size_t steps, bool overlapping)
{
	for (size_t i = 0; i < ARRAY_SIZE(phases); i++) {
		size_t requested = 0;

		load->min_size = phases[i].min_size;
		load->octaves = phases[i].octaves;
		if (!play_phase(subject, load, steps))
			return -ENOMEM;
		for (u32 slot = 0; slot < load->slots; slot++)
			requested += load->blocks[slot].size;
		seq_printf(out, "min_size=%u max_size=%u requested=%zu mapped=%llu", load->min_size,
			   load->min_size << load->octaves, requested, mapped_bytes(subject->pool));

		if (!overlapping)
			bench_free_all(subject, SUBJECT_PTPOOL, load->blocks, load->slots);
		msleep(PAUSE_MS);
		seq_printf(out, " mapped_later=%llu\n", mapped_bytes(subject->pool));
	}
	return 0;
}

static int run(struct seq_file *out, const struct bench_params *params, bool overlapping)
{
	struct subject subject;
	struct bench_load load;
	int error;

	error = bench_load_init(&load, params);
	if (error)
		return error;
	error = subject_open(&subject, "ptpool", 0);
	if (!error) {
		error = play_phases(out, &subject, &load, params->steps, overlapping);
		bench_free_all(&subject, SUBJECT_PTPOOL, load.blocks, load.slots);
		subject_close(&subject);
	}
	kvfree(load.blocks);
	return error;
}

/* Each phase's blocks are freed before the next begins. */
int bench_phases(struct seq_file *out, const struct bench_params *params)
{
	return run(out, params, false);
}

/* Each phase's blocks take the places of the last one's, one by one. */
int bench_overlapping_phases(struct seq_file *out, const struct bench_params *params)
{
	return run(out, params, true);
}
