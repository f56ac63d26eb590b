// SPDX-License-Identifier: GPL-2.0
#include "core/repair.h"
#include "pool/cache.h"
#include "pool/drain.h"
#include "pool/heap.h"
#include "pool/report.h"

#include "memory.h"
#include "rig.h"

/* The linker puts these in the way of the module's calls. */
typeof(ptpool_report_fault) __real_ptpool_report_fault, __wrap_ptpool_report_fault;
typeof(spin_unlock) __real_spin_unlock, __wrap_spin_unlock;

struct rig rig;
struct ptpool *pool;
struct pt_arena *arena;

static bool booted;
static void (*module_relax)(struct pt_arena *core, bool may_sleep);

void __wrap_ptpool_report_fault(struct ptpool *faulty, struct pt_finding finding,
				unsigned long caller)
{
	rig.findings++;
	rig.finding = finding;
	__real_ptpool_report_fault(faulty, finding, caller);
}

/* Run @hook as another task, which is not interrupted in its turn. */
static void run_other_task(void (*hook)(void))
{
	static struct task_struct other;
	struct sim_context interrupted = sim_context;

	if (current == &other)
		return;
	sim_context.irqs_off = false;
	sim_context.preempt_count = 0;
	sim_context.rcu_depth = 0;
	current = &other;
	hook();
	sim_set_cpu(interrupted.cpu);
	sim_context = interrupted;
}

void __wrap_spin_unlock(spinlock_t *lock)
{
	__real_spin_unlock(lock);
	if (rig.after_unlock && !(sim_context.preempt_count % SOFTIRQ_OFFSET) &&
	    sim_context.preempt_count < HARDIRQ_OFFSET && !sim_context.rcu_depth)
		run_other_task(rig.after_unlock);
}

static void relax(struct pt_arena *core, bool may_sleep)
{
	struct ptpool_arena *paused = container_of(core, struct ptpool_arena, core);

	EXPECT(!pt_arena_damaged(core));
	module_relax(core, may_sleep);
	if (!rig.in_pause)
		return;
	ptpool_arena_unlock(paused, 0);
	run_other_task(rig.in_pause);
	ptpool_arena_lock(paused);
}

/* The last pool goes, with whatever it holds, and must leave nothing behind. */
void rig_end(void)
{
	if (!booted)
		return;
	rig = (struct rig){};
	if (pool)
		ptpool_discard(pool);
	pool = NULL;
	sim_stop();
	booted = false;
	if (sim_counters.warnings)
		FAIL("the log has a warning:\n%s", strstr(sim_log(), "WARNING") ?: "");
	EXPECT_EQ(sim_counters.page_bytes, 0);
	EXPECT_EQ(sim_counters.slab_objects, 0);
	recycled_memory_wipe();
}

void rig_boot(const struct rig_config *config)
{
	rig_end();
	EXPECT(!sim_start(&(struct sim_config){
		.cpus = config->cpus,
		.nodes = config->nodes,
		.seed = config->seed,
		.init_on_alloc = config->init_on_alloc,
		.quiet = true,
	}));
	booted = true;
}

/* Return: 0 or -errno. */
int rig_create_pool(const struct rig_config *config)
{
	struct ptpool *created = ptpool_create(&(struct ptpool_config){
		.reserve = config->reserve,
		.limit = config->limit,
		.heap_size = config->heap_size,
		.arenas = config->arenas,
		.max_fast = config->max_fast,
		.flags = (config->classic ? PTPOOL_CLASSIC : 0) |
			 (config->poison ? PTPOOL_POISON : 0) |
			 (config->red_zone ? PTPOOL_RED_ZONE : 0) |
			 (config->no_fastbins ? PTPOOL_NO_FASTBINS : 0),
	});

	if (IS_ERR(created))
		return PTR_ERR(created);
	pool = created;
	arena = &pool->arenas[0]->core;
	module_relax = arena->config.relax;
	pool->caching &= !config->no_cache;
	ptpool_update_gate(pool);
	for (unsigned int i = 0; i <= pool->nr_arenas; i++) {
		pool->arenas[i]->caching &= pool->caching;
		pool->arenas[i]->core.config.relax = relax;
	}
	return 0;
}

void rig_begin(const struct rig_config *config)
{
	rig_boot(config);
	EXPECT_EQ(rig_create_pool(config), 0);
}

/* These two go around a call of the core on the first arena. */
struct pt_arena *rig_lock(void)
{
	ptpool_arena_lock(pool->arenas[0]);
	return arena;
}

void rig_unlock(void)
{
	ptpool_arena_unlock(pool->arenas[0], 0);
}

struct pt_chunk *rig_core_alloc(u32 size, u32 align, enum pt_effort effort)
{
	struct pt_chunk *chunk = align > PT_ALIGN ?
					 pt_alloc_aligned(rig_lock(), size, align, effort) :
					 pt_alloc(rig_lock(), size, effort);

	rig_unlock();
	return chunk;
}

/* Empty the caches and the depots. */
void rig_drain(void)
{
	mutex_lock(&pool->mutex);
	ptpool_drain_all(pool, 0);
	mutex_unlock(&pool->mutex);
}

/* Sweep every arena, though no call has met damage. */
void rig_repair(void)
{
	struct ptpool_arena *each;

	ptpool_for_each_arena(each, pool) {
		ptpool_arena_lock(each);
		if (each->core.nr_heaps)
			pt_repair_begin(&each->core);
		while (pt_is_repairing(&each->core))
			pt_repair_continue(&each->core, PT_REPAIR_PIECE);
		ptpool_arena_unlock(each, 0);
	}
}

struct ptpool_stats rig_stats(void)
{
	struct ptpool_stats stats;

	ptpool_get_stats(pool, &stats);
	return stats;
}

/* Whether one free chunk has three quarters of it. */
bool rig_reserve_is_whole(void)
{
	return pt_arena_largest_free(&pool->reserve->core, NULL) >= pool->reserve_size / 4 * 3;
}

/* What the limit would leave, if every heap that holds nothing went back but the reserve's own. */
s64 rig_room_to_be_had(void)
{
	s64 room = ptpool_room(pool);
	const struct ptpool_arena *each;
	const struct pt_heap *heap;

	ptpool_for_each_arena(each, pool)
		list_for_each_entry(heap, &each->core.heaps, link)
			if (heap != pool->pinned && pt_arena_heap_is_empty(&each->core, heap))
				room += pt_heap_bytes(heap);
	return room;
}

/* A call that may not sleep is made in a softirq, where sleeping is a warning. */
void *rig_alloc(size_t size, size_t align, gfp_t gfp)
{
	void *block;

	sim_set_atomic(!gfpflags_allow_blocking(gfp));
	block = align > PT_ALIGN ? ptpool_alloc_aligned(pool, size, align, gfp) :
				   ptpool_alloc(pool, size, gfp);
	sim_set_atomic(false);
	return block;
}
