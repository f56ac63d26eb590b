// SPDX-License-Identifier: GPL-2.0
/* The operations of the device. Each checks all that it is given before it changes anything. */
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "../pool/alloc.h"
#include "../pool/free.h"
#include "device.h"

/* Zeroed, for free chunks hold kernel pointers. Quiet, for the errno tells the cause. */
static struct ptpool_request request_for(const struct ptpool_ioc_op *op)
{
	gfp_t gfp = op->flags & PTPOOL_OP_ATOMIC ? GFP_NOWAIT : GFP_KERNEL;

	return (struct ptpool_request){
		.size = min_t(u64, op->size, SIZE_MAX),
		.gfp = gfp | __GFP_ZERO | __GFP_NOWARN,
		.caller = _THIS_IP_,
	};
}

static void describe(struct ptpool_ioc_op *op, struct ptpool_location location,
		     const struct ptpool_request *request)
{
	op->heap = location.place.heap;
	op->offset = location.place.offset;
	op->chunk_size = location.chunk_size;
	op->step = request->step;
	op->effects = request->effects;
}

static int op_alloc(struct ptpool_file *file, struct ptpool_ioc_op *op)
{
	struct ptpool_request request = request_for(op);
	void *block;
	int err;

	if (!op->size || op->handle || op->data || op->arg & (op->arg - 1))
		return -EINVAL;
	/* Stays a power of two, and too large, where size_t has 32 bits. */
	request.align = min_t(u64, op->arg, SIZE_MAX / 2 + 1);

	err = ptpool_handles_make_room(&file->handles);
	if (err)
		return err;
	block = ptpool_serve_alloc(file->pool, &request);
	if (!block)
		return request.error;
	op->handle = ptpool_handle_add(&file->handles, block, request.size);
	describe(op, ptpool_locate(block), &request);
	return 0;
}

static int op_realloc(struct ptpool_file *file, struct ptpool_ioc_op *op)
{
	struct ptpool_handle *entry = ptpool_handle_find(&file->handles, op->handle);
	struct ptpool_request request = request_for(op);
	void *block;

	if (!op->size || op->arg || op->data)
		return -EINVAL;
	if (!entry)
		return -ESTALE;

	block = ptpool_serve_realloc(file->pool, entry->block, &request);
	if (!block)
		return request.error;
	entry->block = block;
	entry->size = request.size;
	describe(op, ptpool_locate(block), &request);
	return 0;
}

static int op_free(struct ptpool_file *file, struct ptpool_ioc_op *op)
{
	struct ptpool_handle *entry = ptpool_handle_find(&file->handles, op->handle);
	struct ptpool_request request = request_for(op);
	struct ptpool_location location;

	if (op->size || op->arg || op->data)
		return -EINVAL;
	if (!entry)
		return -ESTALE;

	/* The rcu_head lies in the block, which no handle leads to any more. */
	static_assert(sizeof(struct rcu_head) <= PTPOOL_FREE_RCU_MIN);
	if (op->code == PTPOOL_OP_FREE_RCU && entry->size < PTPOOL_FREE_RCU_MIN)
		return -EINVAL;

	location = ptpool_locate(entry->block);
	if (op->code == PTPOOL_OP_FREE_RCU)
		ptpool_free_after_rcu(file->pool, entry->block, entry->block);
	else
		ptpool_serve_free(file->pool, entry->block, &request);
	ptpool_handle_remove(&file->handles, entry);
	describe(op, location, &request);
	return 0;
}

static int op_relocate(struct ptpool_file *file, struct ptpool_ioc_op *op)
{
	struct ptpool_handle *entry = ptpool_handle_find(&file->handles, op->handle);
	struct ptpool_request request = {};
	void *block;

	if (op->size || op->arg || op->data)
		return -EINVAL;
	if (!entry)
		return -ESTALE;

	block = ptpool_relocate(file->pool, entry->block);
	request.effects = block == entry->block ? 0 : PTPOOL_DID_MOVE;
	entry->block = block;
	describe(op, ptpool_locate(block), &request);
	return 0;
}

/* copy_from_user() would zero the rest of the range after a fault, and so lose data. */
static bool copy_in(void *to, const void __user *from, size_t bytes)
{
	return access_ok(from, bytes) && !__copy_from_user(to, from, bytes);
}

static int op_copy(struct ptpool_file *file, const struct ptpool_ioc_op *op)
{
	const struct ptpool_handle *entry = ptpool_handle_find(&file->handles, op->handle);
	void __user *data = u64_to_user_ptr(op->data);

	if (!entry)
		return -ESTALE;
	if (op->arg > entry->size || op->size > entry->size - op->arg)
		return -ERANGE;
	if (op->data > ULONG_MAX)
		return -EFAULT;

	for (size_t done = 0; done < op->size; done += PTPOOL_FILL_PIECE) {
		size_t bytes = min_t(size_t, op->size - done, PTPOOL_FILL_PIECE);
		void *place = entry->block + op->arg + done;

		/* Free chunks lie just past the bounds that were checked above. */
		barrier_nospec();
		if (op->code == PTPOOL_OP_READ ? copy_to_user(data + done, place, bytes) :
						 !copy_in(place, data + done, bytes))
			return -EFAULT;
		cond_resched();
	}
	return 0;
}

static int op_whole_pool(struct ptpool_file *file, struct ptpool_ioc_op *op)
{
	if (op->handle || op->size || op->arg || op->data)
		return -EINVAL;
	if (op->code == PTPOOL_OP_CHECK)
		return ptpool_check(file->pool);
	if (op->code == PTPOOL_OP_TRIM) {
		op->size = ptpool_trim(file->pool);
		return 0;
	}
	ptpool_handles_remove_all(&file->handles);
	ptpool_reset(file->pool);
	return 0;
}

/* A batch has resolved PTPOOL_OP_HANDLE_OF by now. */
int ptpool_run_op(struct ptpool_file *file, struct ptpool_ioc_op *op)
{
	bool allocates = op->code == PTPOOL_OP_ALLOC || op->code == PTPOOL_OP_REALLOC;

	lockdep_assert_held(&file->mutex);
	if (op->flags & ~PTPOOL_ALL_OP_FLAGS || op->code < PTPOOL_OP_ALLOC ||
	    op->code > PTPOOL_LAST_OP)
		return -EOPNOTSUPP;
	if (op->flags & PTPOOL_OP_HANDLE_OF || (op->flags && !allocates))
		return -EINVAL;

	switch (op->code) {
	case PTPOOL_OP_ALLOC:
		return op_alloc(file, op);
	case PTPOOL_OP_REALLOC:
		return op_realloc(file, op);
	case PTPOOL_OP_FREE:
	case PTPOOL_OP_FREE_RCU:
		return op_free(file, op);
	case PTPOOL_OP_RELOCATE:
		return op_relocate(file, op);
	case PTPOOL_OP_READ:
	case PTPOOL_OP_WRITE:
		return op_copy(file, op);
	default:
		return op_whole_pool(file, op);
	}
}
