// SPDX-License-Identifier: GPL-2.0
/* Reading a packed trace. */
#include <linux/fs.h>
#include <linux/vmalloc.h>

#include "trace.h"

static int read_ops(struct trace *trace, struct file *file)
{
	loff_t bytes = i_size_read(file_inode(file)), position = 0;

	if (!bytes || bytes > BENCH_MAX_STEPS * sizeof(*trace->ops) ||
	    !IS_ALIGNED(bytes, sizeof(*trace->ops)))
		return -EINVAL;
	trace->count = (size_t)bytes / sizeof(*trace->ops);
	trace->ops = vmalloc(bytes);
	if (!trace->ops)
		return -ENOMEM;
	return kernel_read(file, trace->ops, bytes, &position) == bytes ? 0 : -EIO;
}

int trace_read(struct trace *trace, const char *path)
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
		if (bench_is_directive(&trace->ops[i])) {
			trace->has_directives = true;
			continue;
		}
		if (trace->ops[i].slot >= trace->count || trace->ops[i].size > INT_MAX)
			return -EINVAL;
		trace->slots = max_t(size_t, trace->slots, trace->ops[i].slot + 1);
	}
	trace->blocks = kvcalloc(trace->slots, sizeof(*trace->blocks), GFP_KERNEL);
	return trace->blocks ? 0 : -ENOMEM;
}

void trace_release(struct trace *trace)
{
	kvfree(trace->blocks);
	vfree(trace->ops);
}
