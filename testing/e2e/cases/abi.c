// SPDX-License-Identifier: GPL-2.0
/* The layout of the structs, and callers with older or newer headers. */
#include "cases.h"

#include <sys/stat.h>

#define AT(type, field, offset) EQUAL(offsetof(struct type, field), offset)

/* The structs as first published. They may grow, so only these sizes are called for ever. */
#define CONFIG_SIZE 112
#define OP_SIZE 64
#define BATCH_SIZE 24
#define STATS_SIZE 200
#define INFO_SIZE 64

static void layout(void)
{
	AT(ptpool_ioc_config, name, 0);
	AT(ptpool_ioc_config, reserve, 64);
	AT(ptpool_ioc_config, limit, 72);
	AT(ptpool_ioc_config, heap_size, 80);
	AT(ptpool_ioc_config, max_request, 88);
	AT(ptpool_ioc_config, arenas, 96);
	AT(ptpool_ioc_config, flags, 100);
	AT(ptpool_ioc_config, max_fast, 104);
	AT(ptpool_ioc_config, reserved, 108);

	AT(ptpool_ioc_op, code, 0);
	AT(ptpool_ioc_op, flags, 4);
	AT(ptpool_ioc_op, handle, 8);
	AT(ptpool_ioc_op, size, 16);
	AT(ptpool_ioc_op, arg, 24);
	AT(ptpool_ioc_op, data, 32);
	AT(ptpool_ioc_op, heap, 40);
	AT(ptpool_ioc_op, offset, 48);
	AT(ptpool_ioc_op, chunk_size, 52);
	AT(ptpool_ioc_op, step, 56);
	AT(ptpool_ioc_op, effects, 60);

	AT(ptpool_ioc_batch, ops, 0);
	AT(ptpool_ioc_batch, count, 8);
	AT(ptpool_ioc_batch, op_size, 12);
	AT(ptpool_ioc_batch, flags, 16);
	AT(ptpool_ioc_batch, done, 20);

	AT(ptpool_stats, mapped, 0);
	AT(ptpool_stats, peak_mapped, 40);
	AT(ptpool_stats, failed_limit, 88);
	AT(ptpool_stats, fault_double_free, 128);
	AT(ptpool_stats, fault_poison, 192);

	AT(ptpool_ioc_info, version, 0);
	AT(ptpool_ioc_info, op_codes, 32);
	AT(ptpool_ioc_info, max_request, 40);
	AT(ptpool_ioc_info, pool_flags, 48);
	AT(ptpool_ioc_info, op_flags, 52);
	AT(ptpool_ioc_info, batch_max, 56);
	AT(ptpool_ioc_info, dump_format, 60);
}

static void published_numbers(void)
{
	struct ptpool_ioc_op *op = before_hole(OP_SIZE);
	struct ptpool_ioc_batch *batch = before_hole(BATCH_SIZE);
	struct ptpool_stats *stats = before_hole(STATS_SIZE);
	struct pool pool = pool_unconfigured();

	EQUAL(try_ioctl(&pool, 0xc070b970, before_hole(CONFIG_SIZE)), 0);
	op->code = 1;
	op->size = 100;
	EQUAL(try_ioctl(&pool, 0xc040b971, op), 0);
	op->handle = 0;
	batch->ops = (uintptr_t)op;
	batch->count = 1;
	batch->op_size = OP_SIZE;
	EQUAL(try_ioctl(&pool, 0xc018b972, batch), 0);
	EQUAL(try_ioctl(&pool, 0x80c8b973, stats), 0);
	EQUAL(stats->in_use, 2 * 112);
}

static void longer_structs(void)
{
	struct pool pool = pool_unconfigured();
	struct {
		struct ptpool_ioc_config config;
		uint64_t future[4];
	} config = { .config.name = "newer", .future[3] = 1 };
	struct {
		struct ptpool_ioc_op op;
		uint64_t future;
	} ops[] = { { .op = OP(ALLOC, .size = 100) }, { .op = OP(ALLOC, .size = 200) } };
	struct {
		struct ptpool_ioc_batch batch;
		uint64_t future;
	} batch = { { .ops = (uintptr_t)ops, .count = 2, .op_size = sizeof(*ops) }, 1 };

	EQUAL(try_ioctl(&pool, with_size(PTPOOL_IOC_CONFIGURE, sizeof(config)), &config), E2BIG);
	config.future[3] = 0;
	EQUAL(try_ioctl(&pool, with_size(PTPOOL_IOC_CONFIGURE, sizeof(config)), &config), 0);
	SAME_TEXT(config.config.name, "newer");

	EQUAL(try_ioctl(&pool, with_size(PTPOOL_IOC_BATCH, sizeof(batch)), &batch), E2BIG);
	EQUAL(pool_stats(&pool).in_use, 0);
	batch.future = 0;
	ops[1].future = 1ULL << 63;
	EQUAL(try_ioctl(&pool, with_size(PTPOOL_IOC_BATCH, sizeof(batch)), &batch), E2BIG);
	EQUAL(batch.batch.done, 1);
	EQUAL(try_ioctl(&pool, with_size(PTPOOL_IOC_OP, sizeof(*ops)), &ops[1]), E2BIG);
	EQUAL(pool_stats(&pool).in_use, 112);

	ops[1].future = 0;
	EQUAL(try_ioctl(&pool, with_size(PTPOOL_IOC_OP, sizeof(*ops)), &ops[1]), 0);
	EQUAL(ops[1].op.chunk_size, 208);
}

static void longer_stats(void)
{
	struct pool pool = pool_unconfigured();
	struct {
		struct ptpool_stats stats;
		uint64_t future[2];
		uint64_t beyond;
	} reply;

	alloc(&pool, 100);
	memset(&reply, 0xff, sizeof(reply));
	EQUAL(try_ioctl(&pool, with_size(PTPOOL_IOC_STATS, sizeof(reply) - 8), &reply), 0);
	EQUAL(reply.stats.in_use, 112);
	EQUAL(reply.future[0] | reply.future[1], 0);
	EQUAL(reply.beyond, UINT64_MAX);
}

static void shorter_structs(void)
{
	struct pool pool = pool_unconfigured();
	struct ptpool_ioc_config config = { 0 };
	struct ptpool_ioc_op op = OP(ALLOC, .size = 100);
	struct ptpool_ioc_batch batch = { .ops = (uintptr_t)&op, .count = 1, .op_size = OP_SIZE };

	for (size_t cut = 1; cut <= BATCH_SIZE; cut++) {
		EQUAL(try_ioctl(&pool, with_size(PTPOOL_IOC_CONFIGURE, CONFIG_SIZE - cut), &config),
		      EINVAL);
		EQUAL(try_ioctl(&pool, with_size(PTPOOL_IOC_OP, OP_SIZE - cut), &op), EINVAL);
		EQUAL(try_ioctl(&pool, with_size(PTPOOL_IOC_BATCH, BATCH_SIZE - cut), &batch),
		      EINVAL);
	}
	batch.op_size = OP_SIZE - 8;
	EQUAL(try_ioctl(&pool, PTPOOL_IOC_BATCH, &batch), EINVAL);
	batch.op_size = 0;
	EQUAL(try_ioctl(&pool, PTPOOL_IOC_BATCH, &batch), EINVAL);
	EQUAL(pool_stats(&pool).in_use, 0);
}

static void outputs_are_ignored(void)
{
	struct pool pool = POOL(.flags = PTPOOL_CLASSIC);
	struct ptpool_ioc_op op = run_op(&pool, OP(ALLOC, .size = 100, .heap = ~0ULL, .offset = ~0U,
						   .chunk_size = ~0U, .step = ~0U, .effects = ~0U));

	EQUAL(op.heap, 0);
	EQUAL(op.offset, 0);
	EQUAL(op.chunk_size, 112);
	EQUAL(op.step, PTPOOL_STEP_TOP);
	EQUAL(op.effects & ~PTPOOL_DID_SPLIT, PTPOOL_DID_GROW);
}

static void info_makes_no_pool(void)
{
	struct ptpool_ioc_info *info = before_hole(INFO_SIZE);
	struct pool pool = pool_unconfigured();
	struct ptpool_ioc_config config = { 0 };
	const char *stats;

	EQUAL(try_ioctl(&pool, 0x8040b974, info), 0);
	CHECK(access(pool_path(&pool, "stats"), F_OK) && errno == ENOENT);
	SAME_TEXT(text("%s\n", info->version), read_file("/sys/module/ptpool/version"));
	EQUAL(info->op_codes, 0x7fe);
	EQUAL(info->op_flags, PTPOOL_OP_ATOMIC | PTPOOL_OP_HANDLE_OF);
	EQUAL(info->batch_max, PTPOOL_BATCH_MAX);
	EQUAL(info->pool_flags, 0x1f);

	config.flags = info->pool_flags;
	EQUAL(try_ioctl(&pool, PTPOOL_IOC_CONFIGURE, &config), 0);
	stats = pool_file(&pool, "stats");
	EQUAL(info->max_request, number_after(stats, "max_request "));
	EQUAL(info->dump_format, number_after(stats, "format "));
	EQUAL(try_ioctl(&pool, with_size(PTPOOL_IOC_INFO, INFO_SIZE - 8), info), EINVAL);
	EQUAL(try_ioctl(&pool, with_size(PTPOOL_IOC_INFO, INFO_SIZE + 8), info), EFAULT);
}

static void only_root_opens(void)
{
	struct stat node;

	CHECK(stat(DEVICE, &node) == 0);
	EQUAL(node.st_mode, S_IFCHR | 0600);
	EQUAL(node.st_uid, 0);
	CHECK(setuid(65534) == 0);
	CHECK(open(DEVICE, O_RDONLY) < 0 && errno == EACCES);
}

const struct test_case abi_cases[] = {
	{ "every field is where it was published", layout },
	{ "the published ioctl numbers work, and touch no byte more", published_numbers },
	{ "a longer struct works until it sets an unknown field", longer_structs },
	{ "unknown counters read as zero", longer_stats },
	{ "a struct that is too short is refused", shorter_structs },
	{ "output fields are ignored on input", outputs_are_ignored },
	{ "the module describes itself without making a pool", info_makes_no_pool },
	{ "the device has mode 0600", only_root_opens },
	{ 0 },
};
