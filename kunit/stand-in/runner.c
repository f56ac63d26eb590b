// SPDX-License-Identifier: GPL-2.0
/* Runs the module's suites when it is loaded, and logs KTAP as KUnit would. */

#include <kunit/test.h>
#include <linux/glob.h>

/* Ordered so that a group's result is the greatest of its members'. */
enum result {
	SKIPPED,
	PASSED,
	FAILED
};

struct action {
	struct llist_node node;
	kunit_action_t *run;
	void *context;
};

struct run {
	struct kunit test;
	const struct kunit_suite *suite;
	const struct kunit_case *test_case;
};

static char filter_glob[256] = "*";
module_param_string(filter_glob, filter_glob, sizeof(filter_glob), 0);
MODULE_PARM_DESC(filter_glob, "Run only SUITE or SUITE.CASE; both are globs");

static const char *suite_glob, *test_glob;

void stock_kunit_fail(struct kunit *test, const char *file, int line, const char *fmt, ...)
{
	va_list args;
	struct va_format message = { .fmt = fmt ?: "", .va = &args };

	WRITE_ONCE(test->failed, true);
	va_start(args, fmt);
	kunit_err(test, "FAILED at %s:%d %pV\n", kbasename(file), line, &message);
	va_end(args);
}

int kunit_add_action(struct kunit *test, kunit_action_t *run, void *context)
{
	struct action *action = kmalloc(sizeof(*action), GFP_KERNEL);

	if (!action)
		return -ENOMEM;
	action->run = run;
	action->context = context;
	llist_add(&action->node, &test->actions);
	return 0;
}

int kunit_add_action_or_reset(struct kunit *test, kunit_action_t *run, void *context)
{
	int err = kunit_add_action(test, run, context);

	if (err)
		run(context);
	return err;
}

static bool cancel_action(struct kunit *test, kunit_action_t *run, void *context)
{
	struct action *action;

	llist_for_each_entry(action, READ_ONCE(test->actions.first), node) {
		if (action->run == run && action->context == context) {
			action->run = NULL;
			return true;
		}
	}
	return false;
}

void kunit_remove_action(struct kunit *test, kunit_action_t *run, void *context)
{
	cancel_action(test, run, context);
}

void kunit_release_action(struct kunit *test, kunit_action_t *run, void *context)
{
	if (cancel_action(test, run, context))
		run(context);
}

KUNIT_DEFINE_ACTION_WRAPPER(free_memory, kfree, const void *)

void *kunit_kmalloc_array(struct kunit *test, size_t n, size_t size, gfp_t gfp)
{
	void *ptr = kmalloc_array(n, size, gfp);

	return !ptr || kunit_add_action_or_reset(test, free_memory, ptr) ? NULL : ptr;
}

void kunit_kfree(struct kunit *test, const void *ptr)
{
	kunit_release_action(test, free_memory, (void *)ptr);
}

static int case_stage(void *data)
{
	struct run *run = data;
	int err = run->suite->init ? run->suite->init(&run->test) : 0;

	if (err)
		KUNIT_FAIL(&run->test, "init returned %d", err);
	else
		run->test_case->run_case(&run->test);
	stock_kunit_stop(&run->test);
}

static int exit_stage(void *data)
{
	struct run *run = data;

	run->suite->exit(&run->test);
	stock_kunit_stop(&run->test);
}

static int actions_stage(void *data)
{
	struct run *run = data;
	struct llist_node *node;

	while ((node = llist_del_first(&run->test.actions))) {
		struct action action = *llist_entry(node, struct action, node);

		kfree(llist_entry(node, struct action, node));
		if (action.run)
			action.run(action.context);
	}
	stock_kunit_stop(&run->test);
}

/* A failed assertion ends its thread, so each stage has one of its own. */
static void run_stage(struct run *run, int (*stage)(void *))
{
	struct task_struct *thread;

	init_completion(&run->test.stopped);
	thread = kthread_run(stage, run, "stock_kunit");
	if (IS_ERR(thread)) {
		KUNIT_FAIL(&run->test, "no thread: %pe", thread);
		return;
	}
	/* Waking now and then keeps a long case from being reported as a hung insmod. */
	while (!wait_for_completion_timeout(&run->test.stopped, 10 * HZ))
		;
}

static enum result report(int depth, int number, const char *name, enum result result,
			  const char *skip_reason)
{
	pr_info("%*s%s %d %s%s%s\n", 4 * depth, "", result == FAILED ? "not ok" : "ok", number,
		name, result == SKIPPED ? " # SKIP " : "", result == SKIPPED ? skip_reason : "");
	return result;
}

static enum result run_once(struct run *run, int depth, int number, const char *name)
{
	struct kunit *test = &run->test;
	enum result result;

	test->priv = NULL;
	test->failed = false;
	test->skipped = false;
	run_stage(run, case_stage);
	if (run->suite->exit)
		run_stage(run, exit_stage);
	run_stage(run, actions_stage);

	result = test->skipped ? SKIPPED : PASSED;
	return report(depth, number, name, test->failed ? FAILED : result, test->skip_reason);
}

static enum result run_case(const struct kunit_suite *suite, const struct kunit_case *test_case,
			    int number)
{
	struct run run = { .test.name = test_case->name, .suite = suite, .test_case = test_case };
	char name[KUNIT_PARAM_DESC_SIZE];
	struct kunit *test = &run.test;
	enum result worst = SKIPPED;

	if (!test_case->generate_params)
		return run_once(&run, 1, number, test->name);

	pr_info("        KTAP version 1\n");
	pr_info("        # Subtest: %s\n", test->name);
	while (true) {
		enum result result;

		snprintf(name, sizeof(name), "param-%d", test->param_index);
		test->param_value = test_case->generate_params(test->param_value, name);
		if (!test->param_value)
			return report(1, number, test->name, worst, "");
		result = run_once(&run, 2, test->param_index + 1, name);
		test->param_index++;
		worst = max(worst, result);
	}
}

static int count_chosen_cases(const struct kunit_suite *suite)
{
	int count = 0;

	if (!glob_match(suite_glob, suite->name))
		return 0;
	for (const struct kunit_case *c = suite->test_cases; c->run_case; c++)
		count += glob_match(test_glob, c->name);
	return count;
}

static enum result run_suite(struct kunit_suite *suite)
{
	enum result worst = SKIPPED;
	int number = 0;

	if (suite->suite_init && suite->suite_init(suite))
		return FAILED;

	pr_info("    KTAP version 1\n");
	pr_info("    # Subtest: %s\n", suite->name);
	pr_info("    1..%d\n", count_chosen_cases(suite));
	for (const struct kunit_case *c = suite->test_cases; c->run_case; c++) {
		enum result result;

		if (!glob_match(test_glob, c->name))
			continue;
		result = run_case(suite, c, ++number);
		worst = max(worst, result);
	}

	if (suite->suite_exit)
		suite->suite_exit(suite);
	return worst;
}

static int __init stock_kunit_init(void)
{
	struct kunit_suite **suite;
	int count = 0, number = 0;
	char *rest = filter_glob;

	suite_glob = strsep(&rest, ".");
	test_glob = rest ?: "*";

	for (suite = stock_kunit_suites; suite < stock_kunit_suites_end; suite++)
		count += count_chosen_cases(*suite) > 0;
	pr_info("KTAP version 1\n");
	pr_info("1..%d\n", count);
	for (suite = stock_kunit_suites; suite < stock_kunit_suites_end; suite++) {
		if (count_chosen_cases(*suite))
			report(0, ++number, (*suite)->name, run_suite(*suite), "");
	}
	return 0;
}
module_init(stock_kunit_init);

/* Without this the module could not be unloaded. */
static void __exit stock_kunit_exit(void)
{
}
module_exit(stock_kunit_exit);
