// SPDX-License-Identifier: GPL-2.0
#include "pool/debugfs.h"
#include "support/progress.h"
#include "view.h"

bool view_dump(enum dump_kind kind, const char *pool, FILE *out, struct problem *problem)
{
	static int (*const views[])(const struct view *view) = {
		[DUMP_BINS] = view_bins,   [DUMP_CHUNKS] = view_chunks, [DUMP_ARENAS] = view_arenas,
		[DUMP_STATS] = view_stats, [DUMP_MAP] = view_map,
	};
	const struct view view = { .pool = pool, .out = out };
	const char *advice = debugfs_problem();

	if (advice)
		return refuse(problem, "cannot dump: %s", advice);
	progress_clear();
	views[kind](&view);
	return true;
}

json_object *view_json(const struct view *view)
{
	json_object *object = json_object_new_object();

	json_set_text(object, "pool", view->pool);
	return object;
}
