/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_ISOLATE_H
#define PTPOOL_CORE_ISOLATE_H

#include "walk.h"

void pt_isolate_begin(struct pt_arena *arena, struct pt_heap *heap, struct pt_cursor *cursor);
bool pt_isolate_batch(struct pt_arena *arena, struct pt_cursor *cursor);
bool pt_recover(struct pt_arena *arena, enum pt_effort effort, bool *recovered);

#endif
