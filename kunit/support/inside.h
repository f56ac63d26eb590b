/* SPDX-License-Identifier: GPL-2.0 */
/* All that the suites know of the pool layer. No other file here includes one of its headers. */
#ifndef PTPOOL_KUNIT_INSIDE_H
#define PTPOOL_KUNIT_INSIDE_H

#include <linux/ptpool.h>
#include <linux/stackdepot.h>

#include "../../module/core/walk.h"

struct rig;

/* Make the rig's pool, which calls rig_charge() and rig_uncharge(). Return: 0 or -errno. */
int inside_create(struct rig *rig, const struct ptpool_config *config);
/* Destroy it without a word about its live blocks. */
void inside_discard(struct ptpool *pool);

/* From here on the worker does nothing: no tick, no top-up and no repair. */
void inside_stop_worker(struct ptpool *pool);
/* Send every request of a fresh pool straight to the arena. */
void inside_disable_caches(struct ptpool *pool);
/* For a case that expects more reports than one burst allows. */
void inside_unlimit_reports(struct ptpool *pool);

/* The arena that CPU 0 allocates from, with interrupts off until it is unlocked. */
struct pt_arena *inside_lock_arena(struct ptpool *pool);
void inside_unlock_arena(struct pt_arena *core);

const char *inside_name(const struct ptpool *pool);
struct shrinker *inside_shrinker(const struct ptpool *pool);
/* As ptpool_get_stats(), but never halfway through a step of the worker. Sleeps. */
void inside_settled_stats(struct ptpool *pool, struct ptpool_stats *stats);
struct pt_place inside_place(const struct ptpool *pool, const void *block);
/* Return: the stack that allocated a tracked block, or 0. */
depot_stack_handle_t inside_stack(struct ptpool *pool, void *block);

/* What the device would tell of a call. These calls may sleep, and fail in silence. */
struct outcome {
	void *block;
	enum ptpool_step step;
	u32 effects;
};

struct outcome inside_alloc(struct ptpool *pool, size_t size, size_t align);
struct outcome inside_realloc(struct ptpool *pool, void *block, size_t size);
struct outcome inside_free(struct ptpool *pool, void *block);

#endif
