/* SPDX-License-Identifier: GPL-2.0 */
/* All that the tests know of the pool layer. No other file includes one of its headers. */
#ifndef PTPOOL_NATIVE_INSIDE_H
#define PTPOOL_NATIVE_INSIDE_H

#include <linux/ptpool.h>

#include "core/arena.h"

/* Return: an arena of the rig's pool, or NULL after the last. The reserve is one of them. */
struct pt_arena *inside_arena(unsigned int index);
struct pt_arena *inside_reserve(void);
void inside_lock(struct pt_arena *core);
void inside_unlock(struct pt_arena *core);

#define for_each_arena(each) for (unsigned int i_ = 0; ((each) = inside_arena(i_)); i_++)

typedef void relax_fn(struct pt_arena *core, bool may_sleep);

/* These two are for a new pool. Return: the function that @relax replaces. */
relax_fn *inside_replace_relax(relax_fn *relax);
void inside_disable_caches(void);

/* Unlike a trim, this gives no heap back. */
void inside_drain_caches(void);
/* Give each CPU the arena that it has after a time when all of them were busy at once. */
void inside_send_cpus_home(void);
/* Add a heap to the first arena, as the worker might. Return: 0 or -errno. */
int inside_add_heap(size_t bytes);
/* Whether a call that sleeps would wait for the one that it has interrupted. */
bool inside_would_deadlock(void);
/* Whether @heap is the one that the reserve always has. */
bool inside_is_pinned(const struct pt_heap *heap);
/* The chunk that a request needs, with the guard of a debugged pool. */
u32 inside_chunk_size(size_t size);
/* What ptpool_to_sg() does to a block; there are no scatterlists here. */
void inside_mark_sg(const void *block);
/* Destroy the pool without a look at its chunks. */
void inside_discard(void);

#endif
