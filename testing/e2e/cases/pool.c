// SPDX-License-Identifier: GPL-2.0
/* The device's calls, for the cases. */
#include "cases.h"

#include <sys/ioctl.h>

struct pool pool_unconfigured(void)
{
	struct pool pool = { .fd = open(DEVICE, O_RDWR) };

	CHECK(pool.fd >= 0);
	snprintf(pool.name, sizeof(pool.name), "user-%d", getpid());
	return pool;
}

struct pool pool_open(struct ptpool_ioc_config config)
{
	struct pool pool = pool_unconfigured();

	EQUAL(try_ioctl(&pool, PTPOOL_IOC_CONFIGURE, &config), 0);
	CHECK(memchr(config.name, '\0', sizeof(config.name)));
	memcpy(pool.name, config.name, sizeof(pool.name));
	return pool;
}

char *pool_path(const struct pool *pool, const char *file)
{
	return text(POOLS "/%s/%s", pool->name, file);
}

char *pool_file(const struct pool *pool, const char *file)
{
	char *content = read_file(pool_path(pool, file));

	check_no_address(content);
	return content;
}

struct ptpool_stats pool_stats(const struct pool *pool)
{
	struct ptpool_stats stats;

	EQUAL(try_ioctl(pool, PTPOOL_IOC_STATS, &stats), 0);
	return stats;
}

unsigned long with_size(unsigned long request, size_t size)
{
	return _IOC(_IOC_DIR(request), _IOC_TYPE(request), _IOC_NR(request), size);
}

int try_ioctl(const struct pool *pool, unsigned long request, void *arg)
{
	int result = ioctl(pool->fd, request, arg);

	CHECK(result == 0 || result == -1);
	return result ? errno : 0;
}

int try_op(const struct pool *pool, struct ptpool_ioc_op op)
{
	return try_ioctl(pool, PTPOOL_IOC_OP, &op);
}

int try_batch(const struct pool *pool, struct ptpool_ioc_op *ops, uint32_t count, uint32_t *done)
{
	struct ptpool_ioc_batch batch = {
		.ops = (uintptr_t)ops,
		.count = count,
		.op_size = sizeof(*ops),
	};
	int err = try_ioctl(pool, PTPOOL_IOC_BATCH, &batch);

	if (!err)
		EQUAL(batch.done, count);
	if (done)
		*done = batch.done;
	return err;
}

struct ptpool_ioc_op run_op(const struct pool *pool, struct ptpool_ioc_op op)
{
	if (try_ioctl(pool, PTPOOL_IOC_OP, &op))
		FAIL("operation %u, size %llu, arg %llu: %m", op.code, op.size, op.arg);
	return op;
}

struct ptpool_ioc_op alloc(const struct pool *pool, size_t size)
{
	return run_op(pool, OP(ALLOC, .size = size));
}

struct ptpool_ioc_op *alloc_many(const struct pool *pool, uint32_t count, size_t size)
{
	struct ptpool_ioc_op *ops = calloc(count, sizeof(*ops));

	CHECK(ops);
	for (uint32_t i = 0; i < count; i++)
		ops[i] = OP(ALLOC, .size = size);
	EQUAL(try_batch(pool, ops, count, NULL), 0);
	return ops;
}

struct ptpool_ioc_op resize(const struct pool *pool, uint64_t handle, size_t size)
{
	return run_op(pool, OP(REALLOC, .handle = handle, .size = size));
}

struct ptpool_ioc_op release(const struct pool *pool, uint64_t handle)
{
	return run_op(pool, OP(FREE, .handle = handle));
}

static unsigned char *filled_buffer(size_t size, int byte)
{
	static unsigned char buffer[2 * MIB];

	CHECK(size <= sizeof(buffer));
	return memset(buffer, byte, size);
}

void fill(const struct pool *pool, uint64_t handle, size_t size, int byte)
{
	run_op(pool, OP(WRITE, .handle = handle, .size = size,
			.data = (uintptr_t)filled_buffer(size, byte)));
}

bool holds(const struct pool *pool, uint64_t handle, size_t start, size_t end, int byte)
{
	unsigned char *got = filled_buffer(end - start, ~byte);

	run_op(pool, OP(READ, .handle = handle, .size = end - start, .arg = start,
			.data = (uintptr_t)got));
	return got[0] == byte && !memcmp(got, got + 1, end - start - 1);
}
