/* SPDX-License-Identifier: GPL-2.0 */
/* Getting blocks into a depot. */
#ifndef PTPOOL_KUNIT_DEPOT_H
#define PTPOOL_KUNIT_DEPOT_H

#include "blocks.h"

#define DEPOT_POOL_BYTES SZ_1M

struct rig *depot_rig_create(struct kunit *test);
struct blocks *depot_burst_create(struct rig *rig, size_t size);
u8 *depot_fill(struct rig *rig, size_t size);
size_t depot_bytes(struct rig *rig);

/* A parameter: sizes of a small class and of medium ones. */
const void *depot_sizes_gen_params(const void *prev, char *desc);
size_t depot_block_size(struct kunit *test);

#endif
