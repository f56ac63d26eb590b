// SPDX-License-Identifier: GPL-2.0
/* Several CPUs on one allocator, by the wall clock. */
#include <linux/completion.h>
#include <linux/kthread.h>
#include <linux/ktime.h>

#include "bench.h"
#include "ring.h"

struct team {
	const struct bench_params *params;
	struct subject subject;
	struct bench_ring *ring; /* NULL if each works on its own blocks */
	atomic_t unready;
};

struct member {
	struct team *team;
	struct task_struct *task;
	struct completion done;
	struct bench_load load;
	bool produces;
	bool failed;
	u64 start, end;
} ____cacheline_aligned;

static void start_together(struct member *member)
{
	atomic_dec(&member->team->unready);
	while (atomic_read(&member->team->unready))
		cond_resched();
	member->start = ktime_get_ns();
}

static __always_inline bool work_alone(struct subject *subject, enum subject_kind kind,
				       struct member *member)
{
	const struct bench_params *params = member->team->params;
	bool served = bench_fill_all(subject, kind, &member->load) &&
		      bench_steps(subject, kind, &member->load, params->warm_up);

	start_together(member);
	return served && bench_steps(subject, kind, &member->load, params->steps);
}

static __always_inline bool produce(struct subject *subject, enum subject_kind kind,
				    struct member *member, struct bench_ring *ring, size_t steps)
{
	bool served = true;

	for (size_t done = 0; done < steps; done += RING_BATCH) {
		while (ring_is_full(ring))
			cond_resched();
		served &= ring_produce(subject, kind, ring, &member->load);
	}
	return served;
}

static __always_inline bool consume(struct subject *subject, enum subject_kind kind,
				    struct bench_ring *ring, size_t steps)
{
	for (size_t done = 0; done < steps; done += RING_BATCH) {
		while (ring_is_empty(ring))
			cond_resched();
		ring_consume(subject, kind, ring);
	}
	return true;
}

static bool hand_over(struct member *member, size_t steps)
{
	struct team *team = member->team;

	return member->produces ? subject_run(produce, &team->subject, member, team->ring, steps) :
				  subject_run(consume, &team->subject, team->ring, steps);
}

static int member_thread(void *data)
{
	struct member *member = data;
	struct team *team = member->team;

	if (team->ring) {
		member->failed = !hand_over(member, team->params->warm_up);
		start_together(member);
		member->failed |= !hand_over(member, team->params->steps);
	} else {
		member->failed = !subject_run(work_alone, &team->subject, member);
	}
	member->end = ktime_get_ns();
	kthread_complete_and_exit(&member->done, 0);
}

static int enlist(struct member *member, struct team *team, unsigned int index)
{
	int error = bench_load_init(&member->load, team->params);
	struct task_struct *task;

	if (error)
		return error;
	member->team = team;
	member->produces = !index;
	member->load.random += index;
	init_completion(&member->done);
	task = kthread_create(member_thread, member, "ptpool_bench/%u", index);
	if (IS_ERR(task))
		return PTR_ERR(task);
	kthread_bind(task, cpumask_nth(index, cpu_online_mask));
	member->task = task;
	return 0;
}

static int race(struct seq_file *out, struct member *members, unsigned int count, size_t steps)
{
	u64 start = U64_MAX, end = 0;
	bool failed = false;

	for (unsigned int i = 0; i < count; i++)
		wake_up_process(members[i].task);
	for (unsigned int i = 0; i < count; i++) {
		wait_for_completion(&members[i].done);
		members[i].task = NULL;
		start = min(start, members[i].start);
		end = max(end, members[i].end);
		failed |= members[i].failed;
	}
	seq_printf(out, "steps=%zu total=%llu\n", steps, end - start);
	return failed ? -ENOMEM : 0;
}

static int run_team(struct seq_file *out, struct team *team, unsigned int count, size_t steps)
{
	struct member *members;
	int error;

	if (!count || count > num_online_cpus())
		return -EINVAL;
	members = kcalloc(count, sizeof(*members), GFP_KERNEL);
	error = members ? subject_open(&team->subject, team->params->subject, PAGE_SIZE) : -ENOMEM;
	if (error)
		goto free_members;

	atomic_set(&team->unready, count);
	for (unsigned int i = 0; i < count && !error; i++)
		error = enlist(&members[i], team, i);
	if (!error)
		error = race(out, members, count, steps);

	for (struct member *member = members; member < members + count; member++) {
		if (member->task)
			kthread_stop(member->task);
		if (member->load.blocks)
			bench_free_all(&team->subject, team->subject.kind, member->load.blocks,
				       member->load.slots);
		kvfree(member->load.blocks);
	}
	subject_close(&team->subject);
free_members:
	kfree(members);
	return error;
}

/* Each CPU runs the load on blocks of its own. */
int bench_parallel(struct seq_file *out, const struct bench_params *params)
{
	struct team team = { .params = params };

	return run_team(out, &team, params->threads, (size_t)params->steps * params->threads);
}

/* One CPU allocates, and another frees. */
int bench_handover(struct seq_file *out, const struct bench_params *params)
{
	struct team team = { .params = params, .ring = kvzalloc(sizeof(*team.ring), GFP_KERNEL) };
	int error;

	if (!team.ring)
		return -ENOMEM;
	error = run_team(out, &team, 2, round_up(params->steps, RING_BATCH));
	kvfree(team.ring);
	return error;
}
