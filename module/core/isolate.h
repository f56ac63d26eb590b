/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_ISOLATE_H
#define PTPOOL_CORE_ISOLATE_H

#include "walk.h"

/* These two call relax() between batches. */
void pt_isolate_heap(struct pt_arena *arena, struct pt_heap *heap, bool may_sleep);
void pt_activate_heap(struct pt_arena *arena, struct pt_heap *heap);

void pt_share_heap(struct pt_arena *arena, struct pt_heap *heap);
bool pt_recover(struct pt_arena *arena, enum pt_effort effort, unsigned int *batches);

#endif
