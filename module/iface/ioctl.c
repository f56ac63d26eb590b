// SPDX-License-Identifier: GPL-2.0
/* Carrying structs across the boundary, in whatever size the caller's header gave them. */
#include <linux/nospec.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "../pool/internal.h"
#include "debugfs.h"
#include "device.h"

/* The sizes that the structs were published with. No caller's are shorter. */
#define CONFIG_SIZE_V1 112
#define OP_SIZE_V1 64
#define BATCH_SIZE_V1 24
#define STATS_SIZE_V1 200
#define INFO_SIZE_V1 64

static_assert(offsetofend(struct ptpool_ioc_config, reserved) == CONFIG_SIZE_V1);
static_assert(offsetofend(struct ptpool_ioc_op, effects) == OP_SIZE_V1);
static_assert(offsetofend(struct ptpool_ioc_batch, done) == BATCH_SIZE_V1);
static_assert(offsetofend(struct ptpool_stats, fault_poison) == STATS_SIZE_V1);
static_assert(offsetofend(struct ptpool_ioc_info, dump_format) == INFO_SIZE_V1);

/* The pool flags that userspace may ask for. */
#define DEVICE_FLAGS \
	(PTPOOL_CLASSIC | PTPOOL_NO_FASTBINS | PTPOOL_RED_ZONE | PTPOOL_POISON | PTPOOL_TRACK)

/* Operations of a batch that cross the boundary together. */
#define WINDOW 8U

/* So that nothing spans more than two pages. */
static_assert(WINDOW * sizeof(struct ptpool_ioc_op) <= PAGE_SIZE);

/* A struct in userspace. */
struct user_range {
	void __user *address;
	size_t size;
};

static int put_struct(struct user_range to, const void *from, size_t size)
{
	if (copy_to_user(to.address, from, min(size, to.size)))
		return -EFAULT;
	return to.size > size && clear_user(to.address + size, to.size - size) ? -EFAULT : 0;
}

/* Results must be deliverable before anything is done, so write back a byte in each page. */
static int get_struct(void *to, size_t size, size_t least, struct user_range from)
{
	u8 __user *bytes = from.address;
	int err;

	if (from.size < least)
		return -EINVAL;
	err = copy_struct_from_user(to, size, from.address, from.size);
	if (err || unlikely(from.size != size))
		return err ?: put_struct(from, to, size);
	return put_user(((u8 *)to)[0], bytes) ?: put_user(((u8 *)to)[size - 1], bytes + size - 1);
}

static int create_pool(struct ptpool_file *file, struct ptpool_config *config)
{
	char name[PTPOOL_NAME_MAX];
	struct ptpool *pool;

	if (!config->name || !*config->name) {
		snprintf(name, sizeof(name), "user-%d", task_tgid_nr(current));
		config->name = name;
	}
	pool = ptpool_create_backed(config, &file->backing);
	config->name = NULL;
	if (IS_ERR(pool))
		return PTR_ERR(pool);
	file->pool = pool;
	return 0;
}

static int need_pool(struct ptpool_file *file)
{
	return likely(file->pool) ? 0 : create_pool(file, &(struct ptpool_config){});
}

static size_t to_size(u64 bytes)
{
	return min_t(u64, bytes, SIZE_MAX);
}

static int configure(struct ptpool_file *file, struct user_range arg)
{
	struct ptpool_ioc_config given;
	struct ptpool_config config;
	int err = get_struct(&given, sizeof(given), CONFIG_SIZE_V1, arg);

	if (err)
		return err;
	if (given.flags & ~DEVICE_FLAGS)
		return -EOPNOTSUPP;
	if (given.reserved)
		return -EINVAL;
	if (strnlen(given.name, sizeof(given.name)) == sizeof(given.name))
		return -ENAMETOOLONG;
	if (file->pool)
		return -EBUSY;

	config = (struct ptpool_config){
		.name = given.name,
		.reserve = to_size(given.reserve),
		.limit = to_size(given.limit),
		.heap_size = to_size(given.heap_size),
		.max_request = to_size(given.max_request),
		.arenas = given.arenas,
		.flags = given.flags,
		.max_fast = given.max_fast,
	};
	err = create_pool(file, &config);
	if (err)
		return err;
	strscpy_pad(given.name, file->pool->name, sizeof(given.name));
	return put_struct(arg, &given, sizeof(given));
}

static int single_op(struct ptpool_file *file, struct user_range arg)
{
	struct ptpool_ioc_op op;
	int err = get_struct(&op, sizeof(op), OP_SIZE_V1, arg) ?: need_pool(file);

	return err ?: ptpool_run_op(file, &op) ?: put_struct(arg, &op, sizeof(op));
}

static void __user *op_address(const struct ptpool_ioc_batch *batch, u32 index)
{
	return u64_to_user_ptr(batch->ops) + (size_t)index * batch->op_size;
}

/* @window holds the operations from number @first on; this is for the one at @done. */
static int resolve_handle(const struct ptpool_ioc_batch *batch, struct ptpool_ioc_op *window,
			  u32 first)
{
	struct ptpool_ioc_op *op = &window[batch->done - first];
	struct ptpool_ioc_op __user *earlier = op_address(batch, op->handle);

	if (!(op->flags & PTPOOL_OP_HANDLE_OF))
		return 0;
	if (op->handle >= batch->done)
		return -EINVAL;
	op->flags &= ~PTPOOL_OP_HANDLE_OF;
	if (op->handle < first)
		return copy_from_user(&op->handle, &earlier->handle, sizeof(u64)) ? -EFAULT : 0;
	op->handle = window[array_index_nospec((u32)op->handle - first, WINDOW)].handle;
	return 0;
}

/* Run the next @count operations. If it is more than one, they have our own size. */
static int run_window(struct ptpool_file *file, struct ptpool_ioc_batch *batch, u32 count)
{
	u32 first = batch->done;
	struct user_range user = { op_address(batch, first), (size_t)count * batch->op_size };
	struct ptpool_ioc_op window[WINDOW];
	int err = get_struct(window, count * sizeof(*window), 0, user);

	while (!err && batch->done < first + count) {
		err = resolve_handle(batch, window, first) ?:
			      ptpool_run_op(file, &window[batch->done - first]);
		batch->done += !err;
	}
	count = batch->done - first;
	user.size = (size_t)count * batch->op_size;
	return put_struct(user, window, count * sizeof(*window)) ?: err;
}

static int run_batch(struct ptpool_file *file, struct ptpool_ioc_batch *batch)
{
	u32 width = batch->op_size == sizeof(struct ptpool_ioc_op) ? WINDOW : 1;
	int err = 0;

	while (!err && batch->done < batch->count) {
		u32 first = batch->done;

		if (fatal_signal_pending(current))
			return -EINTR;
		err = run_window(file, batch, min(batch->count - first, width));
		/* The operations before one that cannot be reached must still run. */
		if (err == -EFAULT && width > 1 && batch->done == first) {
			width = 1;
			err = 0;
		}
		cond_resched();
	}
	return err;
}

static int batch_of_ops(struct ptpool_file *file, struct user_range arg)
{
	struct ptpool_ioc_batch batch;
	int err = get_struct(&batch, sizeof(batch), BATCH_SIZE_V1, arg);

	if (err)
		return err;
	batch.done = 0;
	if (batch.flags)
		err = -EOPNOTSUPP;
	else if (batch.count > PTPOOL_BATCH_MAX || batch.op_size < OP_SIZE_V1 ||
		 batch.op_size > PAGE_SIZE)
		err = -EINVAL;
	else if (batch.ops > ULONG_MAX)
		err = -EFAULT;
	else
		err = need_pool(file) ?: run_batch(file, &batch);
	return put_struct(arg, &batch, sizeof(batch)) ?: err;
}

static int get_stats(struct ptpool_file *file, struct user_range arg)
{
	int err = arg.size < STATS_SIZE_V1 ? -EINVAL : need_pool(file);
	struct ptpool_stats stats;

	if (err)
		return err;
	ptpool_get_settled_stats(file->pool, &stats);
	return put_struct(arg, &stats, sizeof(stats));
}

static int get_info(struct user_range arg)
{
	static const struct ptpool_ioc_info info = {
		.version = PTPOOL_VERSION,
		.op_codes = GENMASK(PTPOOL_LAST_OP, PTPOOL_OP_ALLOC),
		.max_request = PT_MAX_REQUEST,
		.pool_flags = DEVICE_FLAGS & ~(IS_ENABLED(CONFIG_STACKDEPOT) ? 0 : PTPOOL_TRACK),
		.op_flags = PTPOOL_ALL_OP_FLAGS,
		.batch_max = PTPOOL_BATCH_MAX,
		.dump_format = PTPOOL_DUMP_FORMAT,
	};

	static_assert(sizeof(PTPOOL_VERSION) <= sizeof(info.version));
	return arg.size < INFO_SIZE_V1 ? -EINVAL : put_struct(arg, &info, sizeof(info));
}

#define SIZELESS(command) ((command) & ~IOCSIZE_MASK)

int ptpool_ioctl(struct ptpool_file *file, unsigned int command, void __user *arg)
{
	struct user_range user = { .address = arg, .size = _IOC_SIZE(command) };

	switch (SIZELESS(command)) {
	case SIZELESS(PTPOOL_IOC_CONFIGURE):
		return configure(file, user);
	case SIZELESS(PTPOOL_IOC_OP):
		return single_op(file, user);
	case SIZELESS(PTPOOL_IOC_BATCH):
		return batch_of_ops(file, user);
	case SIZELESS(PTPOOL_IOC_STATS):
		return get_stats(file, user);
	case SIZELESS(PTPOOL_IOC_INFO):
		return get_info(user);
	default:
		return -ENOTTY;
	}
}
