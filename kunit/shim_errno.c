// SPDX-License-Identifier: GPL-2.0
/* Each task and each interrupt has an errno of its own. */
#include <linux/completion.h>
#include <linux/kthread.h>
#include <linux/sched/task.h>

#include "public.h"
#include "support/contexts.h"

#include <errno.h>
#include <stdlib.h>

/* More than the shim has room for without allocating. */
#define CROWD 300
#define PASSERS_BY 1000

static void parse_good_or_bad(void *data, unsigned int cpu)
{
	const char *text = cpu % 2 ? "99999999999999999999999" : "42";
	struct kunit *test = data;
	unsigned int wrong = 0;

	for (unsigned int i = 0; i < 100000; i++) {
		errno = 0;
		strtol(text, NULL, 10);
		cond_resched();
		wrong += errno != (cpu % 2 ? ERANGE : 0);
	}
	KUNIT_EXPECT_EQ(test, wrong, 0);
}

static void one_task_does_not_see_the_error_of_another(struct kunit *test)
{
	run_on_cpus(test, TEST_CPUS, parse_good_or_bad, test);
}

static void errno_follows_its_task(struct kunit *test)
{
	move_to_cpu(test, 0);
	errno = EDOM;
	move_to_cpu(test, 1);
	KUNIT_EXPECT_EQ(test, errno, EDOM);
}

static void fail_to_parse(void *data)
{
	struct kunit *test = data;

	errno = 0;
	strtol("1", NULL, 1);
	KUNIT_EXPECT_EQ(test, errno, EINVAL);
}

static void an_interrupt_leaves_errno_alone(struct kunit *test)
{
	for (enum context context = 0; context < NR_CONTEXTS; context++) {
		bool interrupts = context == IN_HARD_IRQ || context == IN_SOFT_IRQ;

		errno = EDOM;
		run_in(test, context, fail_to_parse, test);
		KUNIT_EXPECT_EQ(test, errno, interrupts ? EDOM : EINVAL);
	}
}

struct errno_user {
	struct task_struct *task;
	struct completion has_set, may_end;
	int first, value, last;
	int *place;
};

static int use_errno(void *data)
{
	struct errno_user *user = data;

	user->place = &errno;
	user->first = errno;
	errno = user->value;
	complete(&user->has_set);
	wait_for_completion(&user->may_end);
	user->last = errno;
	return 0;
}

static void start_user(struct kunit *test, struct errno_user *user, int value)
{
	user->value = value;
	init_completion(&user->has_set);
	init_completion(&user->may_end);
	user->task = kthread_run(use_errno, user, "ptpool_kunit");
	KUNIT_EXPECT_FALSE(test, IS_ERR(user->task));
	if (IS_ERR(user->task))
		return;
	get_task_struct(user->task);
	wait_for_completion(&user->has_set);
}

static void end_user(struct kunit *test, struct errno_user *user)
{
	if (IS_ERR(user->task))
		return;
	complete(&user->may_end);
	kthread_stop(user->task);
	put_task_struct(user->task);
	KUNIT_EXPECT_EQ(test, user->first, 0);
	KUNIT_EXPECT_EQ(test, user->last, user->value);
}

static void a_crowd_of_tasks_has_one_each(struct kunit *test)
{
	struct errno_user *users = kunit_kzalloc(test, CROWD * sizeof(*users), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, users);
	for (int i = 0; i < CROWD; i++)
		start_user(test, &users[i], i + 1);
	for (int i = 0; i < CROWD; i++)
		end_user(test, &users[i]);
}

static void the_errno_of_a_task_that_has_ended_is_used_again(struct kunit *test)
{
	int **places = kunit_kzalloc(test, PASSERS_BY * sizeof(*places), GFP_KERNEL);
	struct errno_user *user = kunit_kzalloc(test, sizeof(*user), GFP_KERNEL);
	unsigned int distinct = 0;

	KUNIT_ASSERT_TRUE(test, places && user);
	for (int i = 0; i < PASSERS_BY; i++) {
		unsigned int known = 0;

		start_user(test, user, i + 1);
		end_user(test, user);
		while (known < distinct && places[known] != user->place)
			known++;
		if (known == distinct)
			places[distinct++] = user->place;
	}
	kunit_info(test, "%u places for %u tasks\n", distinct, PASSERS_BY);
	KUNIT_EXPECT_LT(test, distinct, PASSERS_BY / 4);
}

static struct kunit_case cases[] = { KUNIT_CASE(one_task_does_not_see_the_error_of_another),
				     KUNIT_CASE(errno_follows_its_task),
				     KUNIT_CASE(an_interrupt_leaves_errno_alone),
				     KUNIT_CASE(a_crowd_of_tasks_has_one_each),
				     KUNIT_CASE(the_errno_of_a_task_that_has_ended_is_used_again),
				     {} };

PUBLIC_SUITE("shim-errno", .test_cases = cases);
