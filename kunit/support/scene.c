// SPDX-License-Identifier: GPL-2.0
#include "../../module/pool/alloc.h"
#include "blocks.h"
#include "scene.h"

static void lay_out(struct scene *scene, const char *word)
{
	unsigned int index = word[0] - 'a';
	u32 size;

	if (!strcmp(word, ".")) {
		rig_alloc(scene->rig, PT_MIN_CHUNK - PT_HEADER);
		return;
	}
	KUNIT_ASSERT_TRUE(scene->test, index < ARRAY_SIZE(scene->named) && word[1] == ':');
	KUNIT_ASSERT_EQ(scene->test, kstrtou32(word + 2, 16, &size), 0);
	scene->named[index].size = size - PT_HEADER;
	scene->named[index].block = rig_alloc(scene->rig, size - PT_HEADER);
	pattern_write(scene->named[index].block, 0, size - PT_HEADER);
}

struct scene *scene_on(struct rig *rig, const char *layout)
{
	struct scene *scene = kunit_kzalloc(rig->test, sizeof(*scene), GFP_KERNEL);
	char *rest, *word;

	KUNIT_ASSERT_NOT_NULL(rig->test, scene);
	scene->test = rig->test;
	scene->rig = rig;
	/* A tick would empty the caches and fastbins whose contents the case spells out. */
	if (!ptpool_is_classic(rig->pool))
		rig_hold_tick(rig);
	strscpy(scene->text, layout, sizeof(scene->text));
	for (rest = scene->text; (word = strsep(&rest, " ")) && *word;)
		lay_out(scene, word);
	return scene;
}

struct scene *scene_create(struct kunit *test, const char *layout)
{
	return scene_on(rig_create(test, .flags = PTPOOL_CLASSIC, .heap_size = SZ_256K), layout);
}

struct scene *scene_create_uncached(struct kunit *test, const char *layout)
{
	struct rig *rig = rig_create(test);

	rig_disable_caches(rig);
	return scene_on(rig, layout);
}

struct scene *scene_create_tight(struct kunit *test, const char *layout)
{
	return scene_on(rig_create(test, .flags = PTPOOL_CLASSIC, .heap_size = SZ_64K,
				   .limit = SZ_64K),
			layout);
}

void *scene_block(struct scene *scene, char name)
{
	return scene->named[name - 'a'].block;
}

static void begin_text(struct scene *scene)
{
	scene->length = 0;
	scene->text[0] = '\0';
}

static __printf(2, 3) void say(struct scene *scene, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	scene->length += vscnprintf(scene->text + scene->length,
				    sizeof(scene->text) - scene->length, format, args);
	va_end(args);
}

static void say_place(struct scene *scene, const u8 *block)
{
	const u8 *nearest = NULL;
	char name = '?';

	for (unsigned int i = 0; i < ARRAY_SIZE(scene->named); i++) {
		if (scene->named[i].block > nearest && scene->named[i].block <= block) {
			nearest = scene->named[i].block;
			name = 'a' + i;
		}
	}
	say(scene, "%c", name);
	if (nearest && block != nearest)
		say(scene, "+%tx", block - nearest);
}

static const char *say_outcome(struct scene *scene, const struct ptpool_request *request)
{
	static const char *const steps[] = {
		[PTPOOL_STEP_NONE] = "none",
		[PTPOOL_STEP_CACHE] = "cache",
		[PTPOOL_STEP_FASTBIN] = "fastbin",
		[PTPOOL_STEP_SMALL_BIN] = "small-bin",
		[PTPOOL_STEP_LAST_REMAINDER] = "last-remainder",
		[PTPOOL_STEP_UNSORTED] = "unsorted",
		[PTPOOL_STEP_LARGE_BIN] = "large-bin",
		[PTPOOL_STEP_BINMAP] = "binmap",
		[PTPOOL_STEP_TOP] = "top",
		[PTPOOL_STEP_OWN_HEAP] = "own-heap",
		[PTPOOL_STEP_ALIGNED_FIT] = "aligned-fit",
		[PTPOOL_STEP_KEPT] = "kept",
		[PTPOOL_STEP_INTO_TOP] = "into-top",
		[PTPOOL_STEP_INTO_NEXT] = "into-next",
	};
	/* In the order of the PTPOOL_DID_* bits. */
	static const char *const effects[] = {
		"split",       "exhaust", "merge-prev", "merge-next",
		"consolidate", "grow",	  "move",	"reserve",
	};

	say(scene, "%s", request->step < ARRAY_SIZE(steps) ? steps[request->step] : "?");
	for (unsigned int bit = 0; bit < ARRAY_SIZE(effects); bit++)
		if (request->effects & BIT(bit))
			say(scene, " %s", effects[bit]);
	return scene->text;
}

static const char *say_served(struct scene *scene, const void *block,
			      const struct ptpool_request *request)
{
	if (!block)
		return "failed";
	begin_text(scene);
	say_place(scene, block);
	say(scene, " ");
	return say_outcome(scene, request);
}

const char *scene_alloc(struct scene *scene, u32 size, size_t align)
{
	struct ptpool_request request = { .size = size - PT_HEADER,
					  .align = align,
					  .gfp = GFP_QUIET };

	return say_served(scene, ptpool_serve_alloc(scene->rig->pool, &request), &request);
}

/* Also verifies the contents. The name stays with the old place. */
const char *scene_realloc(struct scene *scene, char name, u32 size)
{
	struct ptpool_request request = { .size = size - PT_HEADER, .gfp = GFP_QUIET };
	void *old = scene_block(scene, name);
	void *block = ptpool_serve_realloc(scene->rig->pool, old, &request);
	u32 *kept = &scene->named[name - 'a'].size;

	if (block)
		*kept = min(*kept, size - PT_HEADER);
	KUNIT_EXPECT_TRUE(scene->test, pattern_holds(block ?: old, *kept));
	return say_served(scene, block, &request);
}

const char *scene_free(struct scene *scene, char name)
{
	struct ptpool_request request = {};

	ptpool_serve_free(scene->rig->pool, scene_block(scene, name), &request);
	begin_text(scene);
	return say_outcome(scene, &request);
}

void scene_free_all(struct scene *scene, const char *names)
{
	while (*names)
		scene_free(scene, *names++);
}

/* Move the unsorted chunks to their bins, with a request that only top can serve. */
void scene_sort(struct scene *scene)
{
	rig_alloc(scene->rig, SZ_32K);
}

static void say_bin(struct scene *scene, struct pt_arena *arena, enum pt_bin_kind kind,
		    unsigned int index, const char *title)
{
	struct pt_bin_cursor cursor = { .kind = kind, .index = index };

	while (pt_bin_next(arena, &cursor)) {
		if (cursor.seen == 1)
			say(scene, "%s%s", scene->length ? "; " : "", title);
		say(scene, " ");
		say_place(scene, pt_chunk_block(cursor.chunk));
		say(scene, ":%x", cursor.size);
	}
	if (cursor.damage.fault)
		say(scene, " damaged");
}

/* The bins of CPU 0's arena that hold a chunk, as in "fast b:20 a:20; small c:90". */
const char *scene_bins(struct scene *scene)
{
	struct ptpool_arena *arena = rig_arena(scene->rig, 0);

	begin_text(scene);
	ptpool_arena_lock_reading(arena);
	for (unsigned int i = 0; i < PT_NR_FASTBINS; i++)
		say_bin(scene, &arena->core, PT_BIN_FAST, i, "fast");
	say_bin(scene, &arena->core, PT_BIN_REGULAR, PT_UNSORTED_BIN, "unsorted");
	for (unsigned int i = PT_UNSORTED_BIN + 1; i < PT_NR_BINS; i++)
		say_bin(scene, &arena->core, PT_BIN_REGULAR, i,
			i < PT_FIRST_LARGE_BIN ? "small" : "large");
	rig_unlock(arena);
	return scene->text;
}

const char *scene_top(struct scene *scene)
{
	struct ptpool_arena *arena = rig_arena(scene->rig, 0);

	begin_text(scene);
	ptpool_arena_lock_reading(arena);
	if (arena->core.top) {
		say_place(scene, pt_chunk_block(arena->core.top));
		say(scene, ":%x", pt_walk_size(&arena->core, arena->core.top, PT_TOP));
	} else {
		say(scene, "none");
	}
	rig_unlock(arena);
	return scene->text;
}
