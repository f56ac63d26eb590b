// SPDX-License-Identifier: GPL-2.0
/* The malformed and the random calls of ptpoolctl stress. */
#include "stress.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define LONGEST_OP 128
#define LONGEST_BATCH 4
#define CALLS_PER_SCRATCH_FILE 500

static unsigned long with_size(unsigned long request, size_t size)
{
	return _IOC(_IOC_DIR(request), PTPOOL_IOC_MAGIC, _IOC_NR(request), size);
}

static unsigned char *faulting_page(const struct stress_thread *thread)
{
	return thread->buffer + STRESS_MAX_SIZE;
}

/* Gives a valid write one flaw, and returns the error that it has earned. */
static int spoil_op(struct stress_thread *thread, const struct stress_slot *slot,
		    struct ptpool_ioc_op *op)
{
	switch (stress_below(thread, 10)) {
	case 0:
		op->handle = slot->stale;
		return -ESTALE;
	case 1:
		*op = (struct ptpool_ioc_op){ .code = PTPOOL_OP_FREE, .handle = slot->stale };
		return -ESTALE;
	case 2:
		op->arg = 1 + stress_below(thread, 32);
		return -ERANGE;
	case 3:
		op->arg = UINT64_MAX - stress_below(thread, op->size);
		return -ERANGE;
	case 4:
		op->code = 0x100 + stress_below(thread, INT32_MAX);
		return -EOPNOTSUPP;
	case 5:
		op->flags = 1U << (16 + stress_below(thread, 16));
		return -EOPNOTSUPP;
	case 6:
		op->data = (uintptr_t)faulting_page(thread);
		return -EFAULT;
	case 7:
		op->code = PTPOOL_OP_FREE;
		return -EINVAL;
	case 8:
		*op = (struct ptpool_ioc_op){ .code = PTPOOL_OP_REALLOC, .handle = slot->handle };
		op->size = UINT64_MAX >> stress_below(thread, 33);
		return -EFBIG;
	default:
		*op = (struct ptpool_ioc_op){ .code = PTPOOL_OP_ALLOC, .size = slot->size };
		op->arg = 3U << stress_below(thread, 16);
		return -EINVAL;
	}
}

/* Aims a call with one flaw at a live block. The block's next read shows that nothing changed. */
void stress_malformed_call(struct stress_thread *thread, const struct stress_slot *slot)
{
	struct {
		struct ptpool_ioc_op op;
		uint64_t future;
	} call = { .op = { .code = PTPOOL_OP_WRITE,
			   .handle = slot->handle,
			   .size = slot->size,
			   .data = (uintptr_t)thread->buffer } };
	struct ptpool_ioc_config config = { 0 };
	unsigned long request = PTPOOL_IOC_OP;
	void *arg = &call;
	int wanted, err;

	switch (stress_below(thread, 15)) {
	case 0:
		request = with_size(request, stress_below(thread, 8));
		wanted = EINVAL;
		break;
	case 1:
		call.future = 1ULL << stress_below(thread, 64);
		request = with_size(request, sizeof(call));
		wanted = E2BIG;
		break;
	case 2:
		request = _IOWR(PTPOOL_IOC_MAGIC, stress_below(thread, 0x70), call.op);
		wanted = ENOTTY;
		break;
	case 3:
		arg = faulting_page(thread);
		wanted = EFAULT;
		break;
	case 4:
		request = PTPOOL_IOC_CONFIGURE;
		arg = &config;
		wanted = EBUSY;
		break;
	default:
		wanted = -spoil_op(thread, slot, &call.op);
	}

	err = stress_ioctl(thread->file->fd, request, arg);
	if (err != wanted)
		stress_fail(thread, "malformed ioctl %#lx, operation %u: got '%s', wanted '%s'",
			    request, call.op.code, strerror(err), strerror(wanted));
	thread->counts[STRESS_MALFORMED]++;
}

/* Mostly 0, so that a call gets past the first checks, and else often at some edge. */
static uint64_t random_field(struct stress_thread *thread)
{
	uint64_t power = 1ULL << stress_below(thread, 64);

	switch (stress_below(thread, 12)) {
	case 0:
		return stress_random(thread);
	case 1:
		return power + stress_below(thread, 3) - 1;
	case 2:
		return UINT64_MAX - stress_below(thread, 64);
	case 3:
	case 4:
		return stress_below(thread, 5000);
	default:
		return 0;
	}
}

/* The kernel may write through it, so it is in the thread's buffer or is sure to fault. */
static uint64_t random_address(struct stress_thread *thread)
{
	switch (stress_below(thread, 4)) {
	case 0:
		return (uintptr_t)faulting_page(thread) - stress_below(thread, 4096);
	case 1:
		return stress_random(thread) | 0xff80ULL << 48;
	default:
		return 0;
	}
}

static void random_op(struct stress_thread *thread, void *place)
{
	struct ptpool_ioc_op op = { 0 };

	op.code = stress_below(thread, PTPOOL_OP_FREE_RCU + 2);
	op.flags = stress_below(thread, 4) ? stress_below(thread, 7) / 3 : random_field(thread);
	op.handle = stress_below(thread, 2) ? thread->scratch_handle : random_field(thread);
	op.size = random_field(thread);
	op.arg = random_field(thread);
	op.data = random_address(thread);
	op.heap = stress_random(thread);
	memcpy(place, &op, sizeof(op));
}

/* Never cuts an address in two. */
static size_t random_struct_size(struct stress_thread *thread, size_t usual)
{
	return stress_below(thread, 4) ? usual : 8 * (size_t)stress_below(thread, LONGEST_OP / 8);
}

static int random_batch(struct stress_thread *thread)
{
	uint64_t ops[LONGEST_BATCH * LONGEST_OP / 8] = { 0 };
	struct ptpool_ioc_batch batch = { .ops = (uintptr_t)ops };

	batch.count = stress_below(thread, LONGEST_BATCH + 1);
	batch.op_size = random_struct_size(thread, sizeof(struct ptpool_ioc_op));
	batch.flags = stress_below(thread, 8) ? 0 : random_field(thread);
	for (size_t i = 0; i < batch.count; i++)
		random_op(thread, (char *)ops + i * batch.op_size);
	return stress_ioctl(thread->scratch_fd, PTPOOL_IOC_BATCH, &batch);
}

/* Any number of the driver's own, in any direction and of any size, with zeros behind it. */
static int random_request(struct stress_thread *thread)
{
	unsigned long direction = stress_below(thread, 4);
	unsigned long number = _IOC_NR(PTPOOL_IOC_CONFIGURE) - 1 + stress_below(thread, 6);
	unsigned long size = stress_random(thread) & (_IOC_SIZEMASK >> stress_below(thread, 10));

	memset(thread->buffer, 0, size);
	return stress_ioctl(thread->scratch_fd, _IOC(direction, PTPOOL_IOC_MAGIC, number, size),
			    thread->buffer);
}

static int random_single(struct stress_thread *thread)
{
	union {
		struct ptpool_ioc_op op;
		char bytes[LONGEST_OP];
	} call = { .bytes = { 0 } };
	size_t size = random_struct_size(thread, sizeof(call.op));
	int err;

	random_op(thread, &call);
	err = stress_ioctl(thread->scratch_fd, with_size(PTPOOL_IOC_OP, size), &call);
	if (!err && call.op.code == PTPOOL_OP_ALLOC)
		thread->scratch_handle = call.op.handle;
	return err;
}

static bool is_documented(const struct stress_thread *thread, int err)
{
	static const int always[] = { 0,     ESTALE, ERANGE, EFBIG, EOPNOTSUPP, EINVAL,
				      E2BIG, ENOSPC, EAGAIN, EBUSY, EFAULT,	ENOTTY };

	for (size_t i = 0; i < sizeof(always) / sizeof(*always); i++)
		if (err == always[i])
			return true;
	return thread->allow_enomem && (err == ENOMEM || err == EDQUOT);
}

void stress_random_call(struct stress_thread *thread)
{
	uint32_t dice = stress_below(thread, 8);
	int err;

	if (thread->counts[STRESS_RANDOM]++ % CALLS_PER_SCRATCH_FILE == 0) {
		struct ptpool_ioc_config config = { .name = "stress-random", .limit = 1 << 20 };

		if (thread->scratch_fd >= 0)
			close(thread->scratch_fd);
		thread->scratch_fd = stress_open_pool(thread, &config);
	}

	err = dice < 1 ? random_request(thread) :
	      dice < 3 ? random_batch(thread) :
			 random_single(thread);
	if (!is_documented(thread, err))
		stress_fail(thread, "a random call: %s", strerror(err));
}
