// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include "core/repair.h"

#include "memory.h"
#include "rig.h"

/* The linker puts these in the way of the module's calls. */
typeof(spin_unlock) __real_spin_unlock, __wrap_spin_unlock;
typeof(sim_printk) __real_sim_printk, __wrap_sim_printk;
typeof(sim_wait_tick) __real_sim_wait_tick, __wrap_sim_wait_tick;
typeof(sim_kmemleak) __wrap_sim_kmemleak;

struct rig rig;
struct ptpool *pool;
struct pt_arena *arena;

static bool booted;
static relax_fn *module_relax;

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
	rig.unlocks++;
	if (rig.after_unlock && !(sim_context.preempt_count % SOFTIRQ_OFFSET) &&
	    sim_context.preempt_count < HARDIRQ_OFFSET && !sim_context.rcu_depth)
		run_other_task(rig.after_unlock);
}

void __wrap_sim_printk(const char *format, ...)
{
	char line[512];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	__real_sim_printk("%s", line);
	if (rig.console)
		rig.console();
}

long __wrap_sim_wait_tick(long timeout, unsigned long waited)
{
	if (rig.in_wait)
		rig.in_wait();
	return __real_sim_wait_tick(timeout, waited);
}

void __wrap_sim_kmemleak(const void *start, size_t bytes)
{
	if (rig.kmemleak)
		rig.kmemleak(start, bytes);
}

static void relax(struct pt_arena *core, bool may_sleep)
{
	EXPECT(!pt_arena_damaged(core));
	module_relax(core, may_sleep);
	if (!rig.in_pause)
		return;
	inside_unlock(core);
	run_other_task(rig.in_pause);
	inside_lock(core);
}

/* The last pool goes, with whatever it holds, and must leave nothing behind. */
void rig_end(void)
{
	if (!booted)
		return;
	rig = (struct rig){};
	recycled_memory_set_total(SIZE_MAX);
	if (pool)
		inside_discard();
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
		.isolated_cpus = config->isolated_cpus,
		.seed = config->seed,
		.init_on_alloc = config->init_on_alloc,
		.quiet = true,
	}));
	booted = true;
}

static void note_limits(size_t reserve, size_t limit)
{
	rig.limit = limit ? round_down(limit, PAGE_SIZE) : SIZE_MAX;
	rig.reserve = min(PAGE_ALIGN(reserve), rig.limit);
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
	arena = inside_arena(0);
	rig.config = *config;
	note_limits(config->reserve, config->limit);
	module_relax = inside_replace_relax(relax);
	if (config->no_cache)
		inside_disable_caches();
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
	inside_lock(arena);
	return arena;
}

void rig_unlock(void)
{
	inside_unlock(arena);
}

struct pt_chunk *rig_core_alloc(u32 size, u32 align, enum pt_effort effort)
{
	struct pt_chunk *chunk = align > PT_ALIGN ?
					 pt_alloc_aligned(rig_lock(), size, align, effort) :
					 pt_alloc(rig_lock(), size, effort);

	rig_unlock();
	return chunk;
}

/* Sweep every arena, though no call has met damage. */
void rig_repair(void)
{
	struct pt_arena *each;

	for_each_arena(each) {
		inside_lock(each);
		if (each->nr_heaps)
			pt_repair_begin(each);
		while (pt_is_repairing(each))
			pt_repair_continue(each, PT_REPAIR_PIECE);
		inside_unlock(each);
	}
}

int rig_set_limits(size_t reserve, size_t limit)
{
	int err = ptpool_set_limits(pool, reserve, limit);

	if (!err)
		note_limits(reserve, limit);
	return err;
}

struct pt_heap *rig_heap_of(const void *block)
{
	return pt_heap_find(arena->space, pt_block_chunk(block));
}

bool rig_is_debugged(void)
{
	return rig.config.poison || rig.config.red_zone;
}

bool rig_has_caches(void)
{
	return !rig.config.classic && !rig.config.no_cache && !rig_is_debugged();
}

/* Nobody interrupts this, so looking changes nothing. */
struct ptpool_stats rig_stats(void)
{
	void (*after_unlock)(void) = rig.after_unlock;
	struct ptpool_stats stats;

	rig.after_unlock = NULL;
	ptpool_get_stats(pool, &stats);
	rig.after_unlock = after_unlock;
	return stats;
}

/* Whether one free chunk has three quarters of it. */
bool rig_reserve_is_whole(void)
{
	return pt_arena_largest_free(inside_reserve(), NULL) >= rig.reserve / 4 * 3;
}

/* The smallest heap that can give a chunk of @size and keep its top. */
size_t rig_heap_to_hold(u32 size)
{
	return PAGE_ALIGN((size_t)size + PT_MIN_CHUNK + PT_FENCE_SIZE);
}

/* What the limit would leave, if every heap that holds nothing went back but the reserve's own. */
s64 rig_room_to_be_had(void)
{
	s64 room = min_t(u64, rig.limit, 1ULL << 62) - rig_stats().mapped;
	const struct pt_arena *each;
	const struct pt_heap *heap;

	for_each_arena(each)
		list_for_each_entry(heap, &each->heaps, link)
			if (!inside_is_pinned(heap) && pt_arena_heap_is_empty(each, heap))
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

/* An atomic call that gets nothing from the page allocator. */
void *rig_alloc_without_pages(size_t size)
{
	void *block;

	sim_fail_atomic_pages(true);
	block = rig_alloc(size, 0, GFP_ATOMIC | __GFP_NOWARN);
	sim_fail_atomic_pages(false);
	return block;
}
