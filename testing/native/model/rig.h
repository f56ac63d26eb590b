/* SPDX-License-Identifier: GPL-2.0 */
/* One real pool at a time, on a simulated machine of its own. */
#ifndef PTPOOL_NATIVE_RIG_H
#define PTPOOL_NATIVE_RIG_H

#include <linux/mm.h>

#include "sim.h"

#include "dice.h"
#include "expect.h"
#include "inside.h"

/* Zeroed, it describes a default pool on one CPU. */
struct rig_config {
	unsigned int cpus;
	unsigned int nodes;
	unsigned int isolated_cpus;
	bool init_on_alloc;
	u64 seed; /* of the pool's keys */

	size_t reserve;
	size_t limit;
	size_t heap_size;
	unsigned int arenas;
	u32 max_fast;
	bool classic;
	bool poison;
	bool red_zone;
	bool no_fastbins;
	bool no_cache; /* bares the default placement, which only debugged pools and reserves show */
};

extern struct rig {
	struct rig_config config; /* as the pool was made */
	size_t reserve; /* in force now, in whole pages */
	size_t limit; /* likewise; SIZE_MAX for none */
	unsigned long unlocks; /* of any spinlock */
	unsigned int nr_held; /* blocks: see hold() */
	unsigned long findings;
	struct pt_finding finding; /* the latest */
	/* Stands for the others who get the arena while a long call pauses. */
	void (*in_pause)(void);
	/* Stands for all that can happen whenever a call has dropped its last spinlock. */
	void (*after_unlock)(void);
	/* Stands for a console driver, and runs for each line that the module prints. */
	void (*console)(void);
	/* Runs while a call waits for another task. */
	void (*in_wait)(void);
	/* Stands for kmemleak, as an object comes, or with 0 @bytes goes. */
	void (*kmemleak)(const void *start, size_t bytes);
	bool only_emergency_pages; /* are free, which the kernel gives to callers in reclaim */
	bool socket_holds_pages; /* of every block that has been in a scatterlist */
} rig;

extern struct ptpool *pool;
extern struct pt_arena *arena; /* the pool's first */

void rig_boot(const struct rig_config *config);
int rig_create_pool(const struct rig_config *config);
void rig_begin(const struct rig_config *config);
void rig_end(void);

struct pt_arena *rig_lock(void);
void rig_unlock(void);
struct pt_chunk *rig_core_alloc(u32 size, u32 align, enum pt_effort effort);
void rig_repair(void);
int rig_set_limits(size_t reserve, size_t limit);
struct pt_heap *rig_heap_of(const void *block);
bool rig_is_debugged(void);
bool rig_has_caches(void);
struct ptpool_stats rig_stats(void);
bool rig_reserve_is_whole(void);
size_t rig_heap_to_hold(u32 size);
s64 rig_room_to_be_had(void);

void *rig_alloc(size_t size, size_t align, gfp_t gfp);
void *rig_alloc_without_pages(size_t size);

#endif
