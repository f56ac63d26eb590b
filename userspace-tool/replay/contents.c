// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "blocks.h"
#include "contents.h"
#include "pool/device.h"

#define PIECE_BYTES 65536

/* The pattern depends on the position, so bytes that were copied to the wrong place show. */
static uint8_t byte_at(const struct contents *contents, uint32_t offset)
{
	if (offset >= contents->length)
		return 0;
	if (!contents->seed)
		return contents->byte;
	return ((offset + contents->seed * 0x85ebca6bU) * 0x9e3779b1U) >> 24;
}

static bool transfer(int device, enum ptpool_op_code code, const struct block *block,
		     uint64_t offset, uintptr_t piece, struct problem *problem)
{
	struct ptpool_ioc_op call = {
		.code = code,
		.handle = block->handle,
		.size = MIN(PIECE_BYTES, block->size - offset),
		.arg = offset,
		.data = piece,
	};
	int error = device_call(device, &call);

	return !error || refuse(problem, "cannot reach the block: %s", device_strerror(error));
}

bool contents_write(int device, struct block *block, const struct op *op, struct problem *problem)
{
	uint8_t piece[PIECE_BYTES];

	block->contents = (struct contents){
		.length = block->size,
		.seed = op->has_byte ? 0 : op->line % UINT32_MAX + 1,
		.byte = op->byte,
	};
	for (uint64_t start = 0; start < block->size; start += PIECE_BYTES) {
		for (size_t i = 0; i < MIN(PIECE_BYTES, block->size - start); i++)
			piece[i] = byte_at(&block->contents, start + i);
		if (!transfer(device, PTPOOL_OP_WRITE, block, start, (uintptr_t)piece, problem))
			return false;
	}
	return true;
}

bool contents_verify(int device, const struct block *block, const struct op *op,
		     struct problem *problem)
{
	static uint8_t piece[PIECE_BYTES];

	for (uint64_t offset = 0; offset < block->size; offset++) {
		uint8_t expected = op->has_byte ? op->byte : byte_at(&block->contents, offset);

		if (offset % PIECE_BYTES == 0 &&
		    !transfer(device, PTPOOL_OP_READ, block, offset, (uintptr_t)piece, problem))
			return false;
		if (piece[offset % PIECE_BYTES] != expected)
			return refuse(problem, "byte %" PRIu64 " of '%s' is 0x%02x, not 0x%02x",
				      offset, op->id, piece[offset % PIECE_BYTES], expected);
	}
	return true;
}
