// SPDX-License-Identifier: GPL-2.0
/*
 * The benchmark module. Reading a file in debugfs's ptpool_bench/ makes one
 * measurement with the current module parameters. testing/bench/run does both.
 */
#include <linux/debugfs.h>
#include <linux/module.h>

#include "bench.h"

static struct bench_params params = { .subject = "ptpool", .trace = "" };

module_param_named(subject, params.subject, charp, 0600);
MODULE_PARM_DESC(subject, "empty, ptpool, kmalloc, kvmalloc or gen_pool");
module_param_named(trace, params.trace, charp, 0600);
MODULE_PARM_DESC(trace, "The path of a packed trace");
module_param_named(slots, params.slots, uint, 0600);
MODULE_PARM_DESC(slots, "A load's live blocks");
module_param_named(min_size, params.min_size, uint, 0600);
MODULE_PARM_DESC(min_size, "A load's smallest size");
module_param_named(octaves, params.octaves, uint, 0600);
MODULE_PARM_DESC(octaves, "How many doublings a load's sizes span");
module_param_named(warm_up, params.warm_up, uint, 0600);
MODULE_PARM_DESC(warm_up, "Steps before the clock starts");
module_param_named(steps, params.steps, uint, 0600);
MODULE_PARM_DESC(steps, "Steps that are timed");
module_param_named(threads, params.threads, uint, 0600);
MODULE_PARM_DESC(threads, "CPUs that take part");
module_param_named(seed, params.seed, uint, 0600);
MODULE_PARM_DESC(seed, "For the random numbers");

static const struct measurement {
	const char *name;
	int (*run)(struct seq_file *out, const struct bench_params *params);
} measurements[] = {
	{ "load", bench_load },
	{ "trace", bench_trace },
	{ "copy", bench_copy },
	{ "phases", bench_phases },
	{ "overlapping_phases", bench_overlapping_phases },
	{ "parallel", bench_parallel },
	{ "handover", bench_handover },
	{ "shuffled", bench_shuffled },
	{ "one_bin", bench_one_bin },
	{ "many_heaps", bench_many_heaps },
	{ "churn", bench_churn },
	{ "tries", bench_tries },
};

static struct dentry *directory;

/* The lock keeps the parameters still, and lets one measurement run at a time. */
static int measurement_show(struct seq_file *out, void *unused)
{
	const struct measurement *measurement = out->private;
	int error;

	kernel_param_lock(THIS_MODULE);
	error = measurement->run(out, &params);
	kernel_param_unlock(THIS_MODULE);
	return error;
}
DEFINE_SHOW_ATTRIBUTE(measurement);

static int __init bench_init(void)
{
	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(measurements); i++)
		debugfs_create_file(measurements[i].name, 0400, directory, (void *)&measurements[i],
				    &measurement_fops);
	return 0;
}
module_init(bench_init);

static void __exit bench_exit(void)
{
	debugfs_remove(directory);
}
module_exit(bench_exit);

MODULE_DESCRIPTION("Benchmarks of ptpool and the kernel's allocators");
MODULE_LICENSE("GPL");
