// SPDX-License-Identifier: GPL-2.0
#include <linux/topology.h>

#include "affinity.h"

/* Locked arenas that a CPU tries before it waits. */
#define CONTENDED_TRIES 16U

/* This many takeovers in a window show that two CPUs are busy at once. */
#define TAKEOVERS 8
#define WINDOW (HZ / 50)
/* For this long afterwards, they do not join each other again. */
#define CONTENDED_TIME HZ

/* Whether @time is at most @span ahead. Unlike time_before(), it stays false as jiffies wrap. */
static bool is_ahead(unsigned long time, unsigned long span)
{
	return time - jiffies - 1 < span;
}

static void separate(struct ptpool_arena *left, struct ptpool_arena *joined)
{
	WRITE_ONCE(left->contended_until, jiffies + CONTENDED_TIME);
	WRITE_ONCE(joined->contended_until, jiffies + CONTENDED_TIME);
	if (joined != left)
		WRITE_ONCE(joined->fallback, left);
	this_cpu_write(left->pool->cpus->arena, joined);
}

/* Return: @arena, or the first other one that is not locked. It is returned locked. */
struct ptpool_arena *ptpool_arena_lock_shared(struct ptpool *pool, struct ptpool_arena *arena)
{
	for (unsigned int i = 0; i < min(pool->nr_arenas, CONTENDED_TRIES); i++) {
		struct ptpool_arena *other = i ? ptpool_arena_after(arena, i) : arena;
		unsigned long flags;

		if (!spin_trylock_irqsave(&other->lock, flags))
			continue;
		other->irq_flags = flags;
		ptpool_arena_begin_change(other);
		if (i)
			separate(arena, other);
		__release(&other->lock);
		return other;
	}
	ptpool_arena_lock(arena);
	__release(&arena->lock);
	return arena;
}

/* @arena is locked, and another CPU was the last to allocate from it. */
void ptpool_arena_take_over(struct ptpool_arena *arena)
{
	struct ptpool_cpu *local = get_cpu_ptr(arena->pool->cpus);

	/* A task that has moved here competes with nobody. */
	if (arena->user_task != current) {
		if (!is_ahead(local->takeovers_expire, WINDOW)) {
			local->takeovers_expire = jiffies + WINDOW;
			local->takeovers = 0;
		}
		if (++local->takeovers >= TAKEOVERS)
			separate(arena, local->home);
	}
	arena->user = smp_processor_id();
	arena->user_task = current;
	put_cpu_ptr(arena->pool->cpus);
}

bool ptpool_arena_is_idle(const struct ptpool_arena *arena)
{
	return jiffies - READ_ONCE(arena->last_used) > WINDOW;
}

static bool is_contended(const struct ptpool_arena *arena)
{
	return is_ahead(READ_ONCE(arena->contended_until), CONTENDED_TIME);
}

/* Whether the CPUs that use @own may move to @other. */
bool ptpool_may_share(const struct ptpool_arena *own, const struct ptpool_arena *other)
{
	return other->node == own->node &&
	       (ptpool_arena_is_idle(other) || (!is_contended(own) && !is_contended(other)));
}

/* Atomic callers move with their CPU, and still need their chunk. */
static void pass_on_standby(struct ptpool_arena *to, u32 standby)
{
	if (standby <= READ_ONCE(to->standby))
		return;
	WRITE_ONCE(to->standby, standby);
	ptpool_start_tick(to->pool);
}

void ptpool_move_this_cpu(const struct ptpool_arena *from, struct ptpool_arena *to)
{
	pass_on_standby(to, READ_ONCE(from->standby));
	this_cpu_write(to->pool->cpus->arena, to);
}

void ptpool_move_cpus(struct ptpool_arena *from, struct ptpool_arena *to)
{
	unsigned int cpu;

	pass_on_standby(to, xchg(&from->standby, 0));
	for_each_possible_cpu(cpu)
		cmpxchg(&per_cpu_ptr(to->pool->cpus, cpu)->arena, from, to);
}

/* New pages come from the arena's node, which should be this CPU's. */
struct ptpool_arena *ptpool_arena_to_grow(struct ptpool *pool)
{
	struct ptpool_cpu *local = get_cpu_ptr(pool->cpus);
	struct ptpool_arena *arena = READ_ONCE(local->arena);

	if (arena->node != local->home->node) {
		arena = local->home;
		WRITE_ONCE(local->arena, arena);
	}
	put_cpu_ptr(pool->cpus);
	return arena;
}

static bool needs_home(const struct ptpool *pool, unsigned int cpu, int node)
{
	return !per_cpu_ptr(pool->cpus, cpu)->home &&
	       (node == NUMA_NO_NODE || cpu_to_node(cpu) == node);
}

/*
 * Give a node its share of the arenas, and deal them to its CPUs in turn, since
 * often only the first few are online. @assigned counts the CPUs that have a home.
 */
static int assign_node(struct ptpool *pool, int node, unsigned int *assigned)
{
	unsigned int first = *assigned * pool->nr_arenas / num_possible_cpus();
	unsigned int cpu, share, turn = 0;

	for_each_possible_cpu(cpu)
		*assigned += needs_home(pool, cpu, node);
	share = max(*assigned * pool->nr_arenas / num_possible_cpus() - first, 1U);

	for_each_possible_cpu(cpu) {
		struct ptpool_cpu *local = per_cpu_ptr(pool->cpus, cpu);
		unsigned int index = first + turn % share;

		if (!needs_home(pool, cpu, node))
			continue;
		local->home = pool->arenas[index] ?: ptpool_arena_create(pool, index, cpu);
		if (!local->home)
			return -ENOMEM;
		local->arena = pool->arenas[first];
		turn++;
	}
	return 0;
}

/* Create the CPUs' arenas. */
int ptpool_assign_arenas(struct ptpool *pool)
{
	unsigned int assigned = 0;
	int node;

	pool->arenas_shared = pool->nr_arenas > 1 && pool->nr_arenas < num_possible_cpus();
	for_each_online_node(node)
		if (assign_node(pool, node, &assigned))
			return -ENOMEM;
	/* CPUs that have never been online may have no node yet. */
	return assign_node(pool, NUMA_NO_NODE, &assigned);
}
