// SPDX-License-Identifier: GPL-2.0
/*
 * Loads and traces on one CPU. Each runs twice: under one pair of clock readings
 * for the mean, and then with a pair around every step for the distribution.
 */
#include <linux/fs.h>
#include <linux/ktime.h>
#include <linux/sizes.h>
#include <linux/sort.h>
#include <linux/vmalloc.h>

#include "bench.h"

#define MAX_STEPS (1U << 26)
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

static int compare_ns(const void *a, const void *b)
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
	sort(ns, count, sizeof(*ns), compare_ns, NULL);
	seq_printf(out, "steps=%zu total=%llu median=%u p999=%u worst=%u", steps, total,
		   ns[count / 2], ns[count - 1 - count / 1000], ns[count - 1]);
	return 0;
}

static void print_footprint(struct seq_file *out, const struct subject *subject)
{
	struct ptpool_stats stats;

	if (subject->pool) {
		ptpool_get_stats(subject->pool, &stats);
		seq_printf(out, " peak_mapped=%llu heap_maps=%llu", stats.peak_mapped,
			   stats.heap_maps);
	}
	seq_putc(out, '\n');
}

/* Free load->blocks with kvfree(). */
int bench_load_init(struct bench_load *load, const struct bench_params *params)
{
	if (!params->slots || params->slots > SZ_1M || !params->steps ||
	    params->steps > MAX_STEPS || !params->min_size || params->octaves > ilog2(SZ_4M) ||
	    params->min_size > SZ_4M >> params->octaves)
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
		print_footprint(out, &subject);
		bench_free_all(&subject, subject.kind, load.blocks, load.slots);
		subject_close(&subject);
	}
	kvfree(samples.ns);
	kvfree(load.blocks);
	return error;
}

struct trace {
	struct bench_op *ops;
	size_t count;
	struct bench_block *blocks;
	size_t slots;
};

static int read_ops(struct trace *trace, struct file *file)
{
	loff_t bytes = i_size_read(file_inode(file)), position = 0;

	if (!bytes || bytes > MAX_STEPS * sizeof(*trace->ops) ||
	    !IS_ALIGNED(bytes, sizeof(*trace->ops)))
		return -EINVAL;
	trace->count = (size_t)bytes / sizeof(*trace->ops);
	trace->ops = vmalloc(bytes);
	if (!trace->ops)
		return -ENOMEM;
	return kernel_read(file, trace->ops, bytes, &position) == bytes ? 0 : -EIO;
}

/* Whatever the result, the caller frees the arrays. */
static int read_trace(struct trace *trace, const char *path)
{
	struct file *file = filp_open(path, O_RDONLY, 0);
	int error;

	if (IS_ERR(file))
		return PTR_ERR(file);
	error = read_ops(trace, file);
	filp_close(file, NULL);
	if (error)
		return error;

	for (size_t i = 0; i < trace->count; i++) {
		if (trace->ops[i].slot >= trace->count || trace->ops[i].size > INT_MAX)
			return -EINVAL;
		trace->slots = max_t(size_t, trace->slots, trace->ops[i].slot + 1);
	}
	trace->blocks = kvcalloc(trace->slots, sizeof(*trace->blocks), GFP_KERNEL);
	return trace->blocks ? 0 : -ENOMEM;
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

/* Each pass gets a new pool, so that it pays for all the growth. */
static int time_trace(struct seq_file *out, const char *name, const struct trace *trace,
		      struct samples *samples)
{
	struct subject subject;
	u64 start, total;
	bool played;
	int error;

	error = subject_open(&subject, name, PAGE_SIZE);
	if (error)
		return error;
	start = ktime_get_ns();
	played = run_ops(&subject, trace);
	total = ktime_get_ns() - start;
	bench_free_all(&subject, subject.kind, trace->blocks, trace->slots);
	subject_close(&subject);

	error = played ? subject_open(&subject, name, PAGE_SIZE) : -ENOMEM;
	if (error)
		return error;
	played = subject_run(sample_ops, &subject, trace, samples);
	error = played ? print_times(out, trace->count, total, samples) : -ENOMEM;
	print_footprint(out, &subject);
	bench_free_all(&subject, subject.kind, trace->blocks, trace->slots);
	subject_close(&subject);
	return error;
}

int bench_trace(struct seq_file *out, const struct bench_params *params)
{
	struct samples samples = {};
	struct trace trace = {};
	int error;

	error = read_trace(&trace, params->trace);
	if (!error) {
		samples.ns = kvcalloc(trace.count, sizeof(*samples.ns), GFP_KERNEL);
		error = samples.ns ? time_trace(out, params->subject, &trace, &samples) : -ENOMEM;
	}
	kvfree(samples.ns);
	kvfree(trace.blocks);
	vfree(trace.ops);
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
