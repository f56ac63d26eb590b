// SPDX-License-Identifier: GPL-2.0
/*
 * Loads and traces on one CPU. Each runs twice: under one pair of clock readings
 * for the mean, and then with a pair around every step for the distribution.
 */
#include <linux/ktime.h>
#include <linux/sizes.h>
#include <linux/sort.h>

#include "trace.h"

/* No timer tick takes this long. */
#define LONG_CALL_NS (100 * NSEC_PER_USEC)

struct samples {
	u32 *ns;
	size_t count;
	unsigned long jiffies;
	u64 start;
};

static __always_inline void sample_begin(struct samples *samples)
{
	samples->jiffies = jiffies;
	samples->start = ktime_get_ns();
}

/* A sample with a tick in it is dropped, unless it is long anyway: the worst calls must stay. */
static __always_inline void sample_end(struct samples *samples)
{
	u64 ns = ktime_get_ns() - samples->start;

	if (!time_after(jiffies, samples->jiffies) || ns >= LONG_CALL_NS)
		samples->ns[samples->count++] = min_t(u64, ns, U32_MAX);
}

int bench_compare_ns(const void *a, const void *b)
{
	const u32 *left = a, *right = b;

	return (*left > *right) - (*left < *right);
}

static int print_times(struct seq_file *out, size_t steps, u64 total, struct samples *samples)
{
	size_t count = samples->count;
	u32 *ns = samples->ns;

	if (!count)
		return -EAGAIN;
	sort(ns, count, sizeof(*ns), bench_compare_ns, NULL);
	seq_printf(out, "steps=%zu total=%llu median=%u p999=%u worst=%u\n", steps, total,
		   ns[count / 2], ns[count - 1 - count / 1000], ns[count - 1]);
	return 0;
}

/* Free load->blocks with kvfree(). */
int bench_load_init(struct bench_load *load, const struct bench_params *params)
{
	if (!params->slots || params->slots > SZ_1M || !params->steps ||
	    params->steps > BENCH_MAX_STEPS || !params->min_size ||
	    params->octaves > ilog2(SZ_4M) || params->min_size > SZ_4M >> params->octaves)
		return -EINVAL;
	*load = (struct bench_load){
		.blocks = kvcalloc(params->slots, sizeof(*load->blocks), GFP_KERNEL),
		.slots = params->slots,
		.min_size = params->min_size,
		.octaves = params->octaves,
		.random = params->seed,
	};
	return load->blocks ? 0 : -ENOMEM;
}

/* Twice what the load holds on average, and room for a few of its largest blocks. */
static size_t load_capacity(const struct bench_load *load)
{
	size_t largest = (size_t)load->min_size << load->octaves;

	return size_mul(largest, 3 * load->slots / max(load->octaves, 1U) + 8);
}

static noinline bool run_steps(struct subject *subject, struct bench_load *load, size_t steps)
{
	return subject_run(bench_steps, subject, load, steps);
}

static __always_inline bool sample_steps(struct subject *subject, enum subject_kind kind,
					 struct bench_load *load, size_t steps,
					 struct samples *samples)
{
	while (steps--) {
		sample_begin(samples);
		if (!bench_steps(subject, kind, load, 1))
			return false;
		sample_end(samples);
	}
	return true;
}

static int time_load(struct seq_file *out, struct subject *subject, struct bench_load *load,
		     const struct bench_params *params, struct samples *samples)
{
	u64 start, total;

	if (!bench_fill_all(subject, subject->kind, load) ||
	    !run_steps(subject, load, params->warm_up))
		return -ENOMEM;

	start = ktime_get_ns();
	if (!run_steps(subject, load, params->steps))
		return -ENOMEM;
	total = ktime_get_ns() - start;

	if (!subject_run(sample_steps, subject, load, params->steps, samples))
		return -ENOMEM;
	return print_times(out, params->steps, total, samples);
}

int bench_load(struct seq_file *out, const struct bench_params *params)
{
	struct samples samples = {};
	struct subject subject;
	struct bench_load load;
	int error;

	error = bench_load_init(&load, params);
	if (error)
		return error;
	samples.ns = kvcalloc(params->steps, sizeof(*samples.ns), GFP_KERNEL);
	error = samples.ns ? subject_open(&subject, params->subject, load_capacity(&load)) :
			     -ENOMEM;
	if (!error) {
		error = time_load(out, &subject, &load, params, &samples);
		bench_free_all(&subject, subject.kind, load.blocks, load.slots);
		subject_close(&subject);
	}
	kvfree(samples.ns);
	kvfree(load.blocks);
	return error;
}

static __always_inline bool sample_ops(struct subject *subject, enum subject_kind kind,
				       const struct trace *trace, struct samples *samples)
{
	for (size_t i = 0; i < trace->count; i++) {
		sample_begin(samples);
		if (!bench_replay(subject, kind, trace->blocks, &trace->ops[i], 1))
			return false;
		sample_end(samples);
	}
	return true;
}

static noinline bool run_ops(struct subject *subject, const struct trace *trace)
{
	return subject_run(bench_replay, subject, trace->blocks, trace->ops, trace->count);
}

static bool time_pass(struct subject *subject, const struct trace *trace, u64 *ns)
{
	u64 start = ktime_get_ns();
	bool played = run_ops(subject, trace);

	*ns = ktime_get_ns() - start;
	return played;
}

/* The first pass finds a new pool, and pays for all its growth. The others find it warm. */
static int time_trace(struct seq_file *out, const char *name, const struct trace *trace,
		      struct samples *samples)
{
	struct subject subject;
	u64 cold, warm;
	int error;

	error = subject_open(&subject, name, PAGE_SIZE);
	if (error)
		return error;
	if (time_pass(&subject, trace, &cold) && time_pass(&subject, trace, &warm) &&
	    subject_run(sample_ops, &subject, trace, samples)) {
		seq_printf(out, "cold=%llu ", cold);
		error = print_times(out, trace->count, warm, samples);
	} else {
		error = -ENOMEM;
	}
	bench_free_all(&subject, subject.kind, trace->blocks, trace->slots);
	subject_close(&subject);
	return error;
}

int bench_trace(struct seq_file *out, const struct bench_params *params)
{
	struct samples samples = {};
	struct trace trace = {};
	int error;

	error = trace_read(&trace, params->trace);
	if (trace.has_directives)
		error = -EINVAL;
	if (!error) {
		samples.ns = kvcalloc(trace.count, sizeof(*samples.ns), GFP_KERNEL);
		error = samples.ns ? time_trace(out, params->subject, &trace, &samples) : -ENOMEM;
	}
	kvfree(samples.ns);
	trace_release(&trace);
	return error;
}

/* What the clock makes of the copying in a realloc, and of the zeroing of init_on_alloc. */
int bench_copy(struct seq_file *out, const struct bench_params *params)
{
	size_t bytes = SZ_64K;
	u64 start, copied, zeroed;
	char *buffer = kvzalloc(2 * bytes, GFP_KERNEL);

	if (!buffer)
		return -ENOMEM;
	OPTIMIZER_HIDE_VAR(bytes);
	local_irq_disable();
	start = ktime_get_ns();
	memcpy(buffer, buffer + bytes, bytes);
	copied = ktime_get_ns();
	memset(buffer, 0, bytes);
	zeroed = ktime_get_ns();
	local_irq_enable();
	seq_printf(out, "bytes=%zu copy=%llu zero=%llu\n", bytes, copied - start, zeroed - copied);
	kvfree(buffer);
	return 0;
}
