// SPDX-License-Identifier: GPL-2.0
/* The valid calls of ptpoolctl stress. Every byte that is read is compared with a model. */
#include "stress.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t random_size(struct stress_thread *thread)
{
	uint32_t dice = stress_below(thread, 100);

	return 1 + stress_below(thread, dice < 50 ? 128 :
					dice < 80 ? 1024 :
					dice < 98 ? 16384 :
						    STRESS_MAX_SIZE);
}

static uint32_t random_flags(struct stress_thread *thread)
{
	return stress_below(thread, 5) ? 0 : PTPOOL_OP_ATOMIC;
}

static void randomize(struct stress_thread *thread, unsigned char *bytes, size_t size)
{
	for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
		uint64_t bits = stress_random(thread);

		memcpy(bytes + done, &bits,
		       size - done < sizeof(bits) ? size - done : sizeof(bits));
	}
}

/* Whether a request for more memory succeeded. It may fail only for a reason that applies. */
static bool was_served(struct stress_thread *thread, const struct ptpool_ioc_op *op, int err)
{
	if (!err)
		return true;
	if (!(err == EAGAIN && op->flags & PTPOOL_OP_ATOMIC) &&
	    !(err == ENOSPC && thread->file->limited) &&
	    !((err == ENOMEM || err == EDQUOT) && thread->allow_enomem))
		stress_fail(thread, "operation %u for %llu bytes with flags %#x: %s", op->code,
			    op->size, op->flags, strerror(err));
	thread->counts[STRESS_REFUSED]++;
	return false;
}

static void must_succeed(struct stress_thread *thread, const struct stress_file *file,
			 struct ptpool_ioc_op *op)
{
	int err = stress_ioctl(file->fd, PTPOOL_IOC_OP, op);

	if (err)
		stress_fail(thread, "operation %u on handle %#llx: %s", op->code, op->handle,
			    strerror(err));
}

static void compare(struct stress_thread *thread, const struct stress_slot *slot, size_t offset,
		    size_t size)
{
	const unsigned char *wanted = slot->model + offset;
	size_t i = 0;

	thread->counts[STRESS_VERIFIED] += size;
	if (!memcmp(thread->buffer, wanted, size))
		return;
	while (thread->buffer[i] == wanted[i])
		i++;
	stress_fail(thread, "byte %zu of a block of %zu is %#x, not %#x", offset + i, slot->size,
		    thread->buffer[i], wanted[i]);
}

static void verify(struct stress_thread *thread, const struct stress_file *file,
		   const struct stress_slot *slot, size_t offset, size_t size)
{
	struct ptpool_ioc_op op = {
		.code = PTPOOL_OP_READ,
		.handle = slot->handle,
		.size = size,
		.arg = offset,
		.data = (uintptr_t)thread->buffer,
	};

	/* A read that copies nothing must not pass. */
	memset(thread->buffer, 0xee, size);
	must_succeed(thread, file, &op);
	compare(thread, slot, offset, size);
	thread->counts[STRESS_READ]++;
}

static void resize_model(struct stress_thread *thread, struct stress_slot *slot, size_t size)
{
	unsigned char *model = realloc(slot->model, size);

	if (!model)
		stress_fail(thread, "no memory for the model of a block");
	if (size > slot->size)
		memset(model + slot->size, 0, size - slot->size);
	slot->model = model;
	slot->size = size;
}

static void alloc_block(struct stress_thread *thread, struct stress_slot *slot)
{
	struct ptpool_ioc_op op = { .code = PTPOOL_OP_ALLOC };

	op.size = random_size(thread);
	op.flags = random_flags(thread);
	if (!stress_below(thread, 6))
		op.arg = 1U << stress_below(thread, 13);

	thread->counts[STRESS_ALLOC]++;
	if (!was_served(thread, &op, stress_ioctl(thread->file->fd, PTPOOL_IOC_OP, &op)))
		return;
	/* Heaps start on a page, so the offset shows alignments of up to 4096. */
	if (!op.handle || op.chunk_size < op.size + 8 || op.offset % 16 ||
	    (op.arg && (op.offset + 16) % op.arg))
		stress_fail(thread, "%llu bytes aligned to %llu got handle %#llx, %#x bytes at %#x",
			    op.size, op.arg, op.handle, op.chunk_size, op.offset);
	slot->handle = op.handle;
	resize_model(thread, slot, op.size);
}

static void realloc_block(struct stress_thread *thread, struct stress_slot *slot)
{
	struct ptpool_ioc_op op = { .code = PTPOOL_OP_REALLOC, .handle = slot->handle };

	op.size = random_size(thread);
	op.flags = random_flags(thread);

	thread->counts[STRESS_REALLOC]++;
	if (op.size <= slot->size) {
		must_succeed(thread, thread->file, &op);
		if (op.effects & PTPOOL_DID_MOVE)
			stress_fail(thread, "a block moved as it shrank to %llu bytes", op.size);
	} else if (!was_served(thread, &op, stress_ioctl(thread->file->fd, PTPOOL_IOC_OP, &op))) {
		return;
	}
	resize_model(thread, slot, op.size);
}

static void free_block(struct stress_thread *thread, struct stress_slot *slot)
{
	struct ptpool_ioc_op op = { .code = PTPOOL_OP_FREE, .handle = slot->handle };

	if (slot->size >= PTPOOL_FREE_RCU_MIN && !stress_below(thread, 8))
		op.code = PTPOOL_OP_FREE_RCU;
	verify(thread, thread->file, slot, 0, slot->size);
	must_succeed(thread, thread->file, &op);
	slot->stale = slot->handle;
	slot->handle = 0;
	slot->size = 0;
	thread->counts[STRESS_FREE]++;
}

/* Counted as a realloc. The block's next read shows that it is whole. */
static void relocate_block(struct stress_thread *thread, const struct stress_slot *slot)
{
	struct ptpool_ioc_op op = { .code = PTPOOL_OP_RELOCATE, .handle = slot->handle };

	must_succeed(thread, thread->file, &op);
	thread->counts[STRESS_REALLOC]++;
}

static void write_part(struct stress_thread *thread, struct stress_slot *slot)
{
	struct ptpool_ioc_op op = { .code = PTPOOL_OP_WRITE, .handle = slot->handle };

	/* Often the whole block: its first and last bytes lie beside the allocator's own. */
	op.size = slot->size;
	if (stress_below(thread, 2)) {
		op.arg = stress_below(thread, slot->size);
		op.size = 1 + stress_below(thread, slot->size - op.arg);
	}
	op.data = (uintptr_t)(slot->model + op.arg);
	randomize(thread, slot->model + op.arg, op.size);
	must_succeed(thread, thread->file, &op);
	thread->counts[STRESS_WRITE]++;
}

static void read_part(struct stress_thread *thread, const struct stress_slot *slot)
{
	size_t offset = stress_below(thread, slot->size);

	verify(thread, thread->file, slot, offset, 1 + stress_below(thread, slot->size - offset));
}

/* Allocates, fills, resizes and reads a block in one call. */
static void batch_block(struct stress_thread *thread, struct stress_slot *slot)
{
	size_t first = random_size(thread);
	size_t second = random_size(thread);
	struct ptpool_ioc_op ops[] = {
		{ .code = PTPOOL_OP_ALLOC, .size = first },
		{ .code = PTPOOL_OP_WRITE, .size = first },
		{ .code = PTPOOL_OP_REALLOC, .size = second },
		{ .code = PTPOOL_OP_READ, .size = second, .data = (uintptr_t)thread->buffer },
	};
	struct ptpool_ioc_batch batch = {
		.ops = (uintptr_t)ops,
		.count = sizeof(ops) / sizeof(*ops),
		.op_size = sizeof(*ops),
	};
	int err;

	resize_model(thread, slot, first);
	randomize(thread, slot->model, first);
	ops[1].data = (uintptr_t)slot->model;
	for (uint32_t i = 1; i < batch.count; i++)
		ops[i].flags = PTPOOL_OP_HANDLE_OF;

	err = stress_ioctl(thread->file->fd, PTPOOL_IOC_BATCH, &batch);
	thread->counts[STRESS_BATCH]++;
	if (err ? batch.done != 0 && batch.done != 2 : batch.done != batch.count)
		stress_fail(thread, "a batch did %u operations: %s", batch.done, strerror(err));

	if (batch.done)
		slot->handle = ops[0].handle;
	else
		slot->size = 0;
	if (was_served(thread, &ops[batch.done ? 2 : 0], err)) {
		resize_model(thread, slot, second);
		compare(thread, slot, 0, second);
	}
}

static void inspect(struct stress_thread *thread, const struct stress_file *file, uint32_t code)
{
	struct ptpool_ioc_op op = { .code = code };
	struct ptpool_stats stats;
	int err;

	must_succeed(thread, file, &op);
	err = stress_ioctl(file->fd, PTPOOL_IOC_STATS, &stats);
	if (err)
		stress_fail(thread, "cannot read the counters: %s", strerror(err));
	if (stats.set_aside || stats.fault_double_free || stats.fault_foreign ||
	    stats.fault_wrong_pool || stats.fault_interior || stats.fault_misaligned ||
	    stats.fault_header || stats.fault_link || stats.fault_red_zone || stats.fault_poison)
		stress_fail(thread, "the pool has counted a fault; see the kernel's log");
	thread->counts[STRESS_INSPECT]++;
}

static void use_slot(struct stress_thread *thread, struct stress_slot *slot)
{
	uint32_t dice = stress_below(thread, 100);

	if (!slot->handle && dice < 80)
		alloc_block(thread, slot);
	else if (!slot->handle)
		batch_block(thread, slot);
	else if (dice < 30)
		free_block(thread, slot);
	else if (dice < 50)
		realloc_block(thread, slot);
	else if (dice < 55)
		relocate_block(thread, slot);
	else if (dice < 75)
		write_part(thread, slot);
	else if (dice < 88)
		read_part(thread, slot);
	else
		stress_malformed_call(thread, slot);
}

void stress_step(struct stress_thread *thread)
{
	struct stress_slot *slot = &thread->file->slots[stress_below(thread, STRESS_SLOTS)];
	uint32_t dice = stress_below(thread, 500);

	if (dice < 2) {
		inspect(thread, thread->file, dice ? PTPOOL_OP_TRIM : PTPOOL_OP_CHECK);
	} else if (dice < 50) {
		stress_random_call(thread);
	} else {
		pthread_mutex_lock(&slot->lock);
		use_slot(thread, slot);
		pthread_mutex_unlock(&slot->lock);
	}
}

struct stress_file *stress_file_open(struct stress_thread *thread)
{
	static const uint32_t flags[] = { PTPOOL_CLASSIC, PTPOOL_NO_FASTBINS, PTPOOL_RED_ZONE,
					  PTPOOL_POISON, PTPOOL_TRACK };
	struct ptpool_ioc_config config = { .name = "stress" };
	struct stress_file *file = calloc(1, sizeof(*file));

	if (!file)
		stress_fail(thread, "no memory for the model of a file");
	for (size_t i = 0; i < sizeof(flags) / sizeof(*flags); i++)
		config.flags |= stress_below(thread, 5) ? 0 : flags[i];
	if (!(config.flags & PTPOOL_CLASSIC)) {
		config.arenas = stress_below(thread, 3);
		config.reserve = stress_below(thread, 3) << 16;
	}
	config.heap_size = stress_below(thread, 3) << 16;
	config.limit = stress_below(thread, 3) ? 0 : 512 << 10;

	file->fd = stress_open_pool(thread, &config);
	file->limited = config.limit;
	for (size_t i = 0; i < STRESS_SLOTS; i++)
		pthread_mutex_init(&file->slots[i].lock, NULL);
	return file;
}

/* The blocks are left for the kernel to free. */
void stress_file_close(struct stress_thread *thread, struct stress_file *file)
{
	for (size_t i = 0; i < STRESS_SLOTS; i++) {
		struct stress_slot *slot = &file->slots[i];

		if (slot->handle)
			verify(thread, file, slot, 0, slot->size);
		free(slot->model);
		pthread_mutex_destroy(&slot->lock);
	}
	inspect(thread, file, PTPOOL_OP_CHECK);
	close(file->fd);
	free(file);
}
