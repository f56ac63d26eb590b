// SPDX-License-Identifier: GPL-2.0
/*
 * A handover for counting instructions, which must leave out all waiting. One task
 * moves between two CPUs, and only its batches of calls are timed.
 */
#include <linux/ktime.h>
#include <linux/sched.h>

#include "bench.h"
#include "ring.h"

struct turns {
	struct subject subject;
	struct bench_load sizes;
	struct bench_ring ring;
	u64 ns;
};

static noinline int take_turn(struct turns *turns, bool produces)
{
	int error = set_cpus_allowed_ptr(current, cpumask_of(!produces));
	u64 start = ktime_get_ns();

	if (error)
		return error;
	if (!produces)
		subject_run(ring_consume, &turns->subject, &turns->ring);
	else if (!subject_run(ring_produce, &turns->subject, &turns->ring, &turns->sizes))
		error = -ENOMEM;
	turns->ns += ktime_get_ns() - start;
	return error;
}

static int play(struct turns *turns, size_t steps)
{
	int error = 0;

	turns->ns = 0;
	for (size_t done = 0; done < steps && !error; done += RING_BATCH) {
		if (ring_is_full(&turns->ring))
			error = take_turn(turns, false);
		error = error ?: take_turn(turns, true);
	}
	return error;
}

int bench_turns(struct seq_file *out, const struct bench_params *params)
{
	struct turns *turns = kvzalloc(sizeof(*turns), GFP_KERNEL);
	int error;

	if (!turns)
		return -ENOMEM;
	error = bench_load_init(&turns->sizes, params);
	error = error ?: subject_open(&turns->subject, params->subject, PAGE_SIZE);
	if (!error) {
		error = play(turns, params->warm_up) ?: play(turns, params->steps);
		seq_printf(out, "steps=%u total=%llu\n", round_up(params->steps, RING_BATCH),
			   turns->ns);
		bench_free_all(&turns->subject, turns->subject.kind, turns->ring.blocks,
			       RING_SLOTS);
		subject_close(&turns->subject);
	}
	kvfree(turns->sizes.blocks);
	kvfree(turns);
	return error;
}
