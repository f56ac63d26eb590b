// SPDX-License-Identifier: GPL-2.0
#include <linux/topology.h>

#include "affinity.h"
#include "policy.h"

/* Whether @time is at most @span ahead. Unlike time_before(), it stays false as jiffies wrap. */
static bool is_ahead(unsigned long time, unsigned long span)
{
	return time - jiffies - 1 < span;
}

static void separate(struct ptpool_arena *left, struct ptpool_arena *joined)
{
	WRITE_ONCE(left->contended_until, jiffies + ptpool_thresholds.contended_time);
	WRITE_ONCE(joined->contended_until, jiffies + ptpool_thresholds.contended_time);
	this_cpu_write(left->pool->cpus->arena, joined);
}

/* @arena is locked, and another CPU was the last to allocate from it. */
void ptpool_arena_take_over(struct ptpool_arena *arena)
{
	struct ptpool_cpu *local = get_cpu_ptr(arena->pool->cpus);

	/* A task that has moved here competes with nobody. */
	if (arena->user_task != current) {
		if (!is_ahead(local->takeovers_expire, ptpool_thresholds.takeover_window)) {
			local->takeovers_expire = jiffies + ptpool_thresholds.takeover_window;
			local->takeovers = 0;
		}
		if (++local->takeovers >= ptpool_thresholds.takeovers) {
			/* They say nothing of the next arena that it may move to. */
			local->takeovers = 0;
			separate(arena, local->home);
		}
	}
	WRITE_ONCE(arena->user, smp_processor_id());
	arena->user_task = current;
	put_cpu_ptr(arena->pool->cpus);
}

static bool is_idle(const struct ptpool_arena *arena)
{
	return jiffies - READ_ONCE(arena->last_used) > ptpool_thresholds.takeover_window;
}

static bool is_contended(const struct ptpool_arena *arena)
{
	return is_ahead(READ_ONCE(arena->contended_until), ptpool_thresholds.contended_time);
}

/* Whether the CPUs that use @own may move to @other. */
bool ptpool_may_share(const struct ptpool_arena *own, const struct ptpool_arena *other)
{
	return other->node == own->node &&
	       (other == own || is_idle(other) || (!is_contended(own) && !is_contended(other)));
}

/* A request for another node, or a task that has moved, is not on @from, and moves no CPU. */
void ptpool_move_this_cpu(const struct ptpool_arena *from, struct ptpool_arena *to)
{
	if (ptpool_local_arena(to->pool) == from)
		this_cpu_write(to->pool->cpus->arena, to);
}

/* CPUs that take turns all grow the same arena, where each finds what the others have freed. */
struct ptpool_arena *ptpool_arena_to_grow(struct ptpool_arena *own)
{
	if (!ptpool_may_share(own, own->first))
		return own;
	ptpool_move_this_cpu(own, own->first);
	return own->first;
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
		local->home->first = local->arena;
		if (node != NUMA_NO_NODE)
			pool->node_arenas[node] = local->arena;
		turn++;
	}
	return 0;
}

/* Create the CPUs' arenas. */
int ptpool_assign_arenas(struct ptpool *pool)
{
	unsigned int assigned = 0;
	int node;

	for_each_online_node(node)
		if (assign_node(pool, node, &assigned))
			return -ENOMEM;
	/* CPUs that have never been online may have no node yet. */
	return assign_node(pool, NUMA_NO_NODE, &assigned);
}
