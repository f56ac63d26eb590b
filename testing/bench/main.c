// SPDX-License-Identifier: GPL-2.0
/*
 * The benchmark module. Reading a file in debugfs's ptpool_bench/ makes one
 * measurement with the current module parameters. testing/bench/run does both.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/sizes.h>

#include "bench.h"

static struct bench_params params = { .subject = "ptpool", .trace = "", .mistake = "" };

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
module_param_named(arenas, params.arenas, uint, 0600);
MODULE_PARM_DESC(arenas, "The arenas of a pool whose footprint is measured");
module_param_named(limit, params.limit, ulong, 0600);
MODULE_PARM_DESC(limit, "Its limit");
module_param_named(mistake, params.mistake, charp, 0600);
MODULE_PARM_DESC(mistake, "One of the names in bound_damage.c");

static const struct measurement {
	const char *name;
	int (*run)(struct seq_file *out, const struct bench_params *params);
} measurements[] = {
	{ "load", bench_load },		{ "trace", bench_trace },
	{ "copy", bench_copy },		{ "footprint", bench_footprint },
	{ "turns", bench_turns },	{ "parallel", bench_parallel },
	{ "handover", bench_handover }, { "shuffled", bench_shuffled },
	{ "one_bin", bench_one_bin },	{ "many_heaps", bench_many_heaps },
	{ "churn", bench_churn },	{ "bursts", bench_bursts },
	{ "holes", bench_holes },	{ "mistake", bench_mistake },
	{ "latency", bench_latency },	{ "tries", bench_tries },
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

/* seq_file would measure again each time that the output overflowed its buffer. */
static int measurement_open(struct inode *inode, struct file *file)
{
	return single_open_size(file, measurement_show, inode->i_private, SZ_64K);
}

static const struct file_operations measurement_fops = {
	.owner = THIS_MODULE,
	.open = measurement_open,
	.read = seq_read,
	.release = single_release,
};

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
