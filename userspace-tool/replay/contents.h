/* SPDX-License-Identifier: GPL-2.0 */
/* The verbs write and verify. */
#ifndef PTPOOLCTL_CONTENTS_H
#define PTPOOLCTL_CONTENTS_H

#include "support/message.h"
#include "workload/op.h"

/* What a block should hold: a byte or a pattern up to @length, and zeros from there on. */
struct contents {
	uint32_t length;
	uint32_t seed; /* of the pattern; 0 for a plain byte */
	uint8_t byte;
};

struct block;

bool contents_write(int device, struct block *block, const struct op *op, struct problem *problem);
bool contents_verify(int device, const struct block *block, const struct op *op,
		     struct problem *problem);

#endif
