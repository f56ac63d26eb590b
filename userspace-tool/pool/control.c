// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "control.h"
#include "debugfs.h"
#include "device.h"
#include "parse.h"
#include "support/text.h"

struct state {
	uint64_t reserve, limit, mapped;
};

static struct state read_state(const char *pool)
{
	json_object *stats = require_stats(pool);
	struct state state = {
		.reserve = json_get_number(stats, "reserve"),
		.limit = json_get_number(stats, "limit"),
		.mapped = json_get_number(stats, "mapped"),
	};

	json_object_put(stats);
	return state;
}

static struct size_text setting_text(uint64_t bytes)
{
	return bytes ? size_exact(bytes) : (struct size_text){ "none" };
}

/* The module answers with an errno value alone, so the cause is worked out here. */
static char *explain_refusal(int error, const struct state *old, const struct limits_change *change)
{
	uint64_t reserve = change->has_reserve ? change->reserve : old->reserve;
	uint64_t limit = change->has_limit ? change->limit : old->limit;
	uint64_t page = getpagesize();

	if (error == EPERM)
		return g_strdup_printf(
			"the driver relies on its reserve of %s, which can only be raised",
			size_exact(old->reserve).text);
	if (error == EINVAL && limit && reserve > limit)
		return g_strdup_printf("a reserve of %s is above a limit of %s, which includes it",
				       size_exact(reserve).text, size_exact(limit).text);
	if (error == EINVAL && reserve > UINT32_MAX - page)
		return g_strdup("the reserve must be under 4G");
	if (error == EINVAL)
		return g_strdup_printf(
			"the limit is too small once it is rounded down to pages of %s",
			size_exact(page).text);
	if (error == ENOMEM && limit && old->mapped + reserve > limit)
		return g_strdup_printf(
			"a limit of %s has no room for a new reserve of %s beside the %s that is mapped; raise --limit too",
			size_exact(limit).text, size_exact(reserve).text,
			size_rounded(old->mapped).text);
	return g_strdup(error == EIO ? debugfs_strerror(error) : device_strerror(error));
}

static void print_setting(const char *name, uint64_t old, uint64_t new)
{
	printf("%-8s %s", name, setting_text(new).text);
	if (new != old)
		printf(" (was %s)", setting_text(old).text);
	putchar('\n');
}

bool control_set(const char *pool, const struct limits_change *change, struct problem *problem)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct state old = read_state(pool), new;
	int refusal;

	if (change->has_reserve)
		g_string_append_printf(text, "reserve=%" PRIu64 " ", change->reserve);
	if (change->has_limit)
		g_string_append_printf(text, "limit=%" PRIu64, change->limit);
	if (!debugfs_write(pool, "limits", text->str, &refusal, problem))
		return false;
	if (refusal) {
		g_autofree char *cause = explain_refusal(refusal, &old, change);

		return refuse(problem, "nothing was changed: %s", cause);
	}

	new = read_state(pool);
	print_setting("reserve", old.reserve, new.reserve);
	print_setting("limit", old.limit, new.limit);
	if (new.limit &&new.mapped > new.limit)
		printf("The pool still maps %s. It keeps its blocks, but cannot grow.\n",
		       size_rounded(new.mapped).text);
	return true;
}

bool control_trim(const char *pool, struct problem *problem)
{
	uint64_t old = read_state(pool).mapped, new;
	int refusal;

	if (!debugfs_write(pool, "trim", "1", &refusal, problem))
		return false;
	if (refusal)
		return refuse(problem, "cannot trim the pool: %s", debugfs_strerror(refusal));
	new = read_state(pool).mapped;
	printf("mapped   %s (was %s)\n", size_rounded(new).text, size_rounded(old).text);
	return true;
}
