// SPDX-License-Identifier: GPL-2.0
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
	/* A tick would change the bins and heaps whose contents the case spells out. */
	inside_stop_worker(rig->pool);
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
	struct rig *rig = rig_create(test, .heap_size = SZ_128K);

	inside_disable_caches(rig->pool);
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

static const char *say_outcome(struct scene *scene, struct outcome outcome)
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
		[PTPOOL_STEP_ISOLATED] = "isolated",
	};
	/* In the order of the PTPOOL_DID_* bits. */
	static const char *const effects[] = {
		"split",       "exhaust", "merge-prev", "merge-next",
		"consolidate", "grow",	  "move",	"reserve",
	};

	say(scene, "%s", outcome.step < ARRAY_SIZE(steps) ? steps[outcome.step] : "?");
	for (unsigned int bit = 0; bit < ARRAY_SIZE(effects); bit++)
		if (outcome.effects & BIT(bit))
			say(scene, " %s", effects[bit]);
	return scene->text;
}

static const char *say_served(struct scene *scene, struct outcome outcome)
{
	if (!outcome.block)
		return "failed";
	begin_text(scene);
	say_place(scene, outcome.block);
	say(scene, " ");
	return say_outcome(scene, outcome);
}

const char *scene_alloc(struct scene *scene, u32 size, size_t align)
{
	return say_served(scene, inside_alloc(scene->rig->pool, size - PT_HEADER, align));
}

/* Also verifies the contents. The name stays with the old place. */
const char *scene_realloc(struct scene *scene, char name, u32 size)
{
	void *old = scene_block(scene, name);
	struct outcome outcome = inside_realloc(scene->rig->pool, old, size - PT_HEADER);
	u32 *kept = &scene->named[name - 'a'].size;

	if (outcome.block)
		*kept = min(*kept, size - PT_HEADER);
	KUNIT_EXPECT_TRUE(scene->test, pattern_holds(outcome.block ?: old, *kept));
	return say_served(scene, outcome);
}

const char *scene_free(struct scene *scene, char name)
{
	begin_text(scene);
	return say_outcome(scene, inside_free(scene->rig->pool, scene_block(scene, name)));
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
	struct pt_arena *arena = inside_lock_arena(scene->rig->pool);

	begin_text(scene);
	for (unsigned int i = 0; i < PT_NR_FASTBINS; i++)
		say_bin(scene, arena, PT_BIN_FAST, i, "fast");
	say_bin(scene, arena, PT_BIN_REGULAR, PT_UNSORTED_BIN, "unsorted");
	for (unsigned int i = PT_UNSORTED_BIN + 1; i < PT_NR_BINS; i++)
		say_bin(scene, arena, PT_BIN_REGULAR, i,
			i < PT_FIRST_LARGE_BIN ? "small" : "large");
	inside_unlock_arena(arena);
	return scene->text;
}

const char *scene_top(struct scene *scene)
{
	struct pt_arena *arena = inside_lock_arena(scene->rig->pool);

	begin_text(scene);
	if (arena->top) {
		say_place(scene, pt_chunk_block(arena->top));
		say(scene, ":%x", pt_walk_size(arena, arena->top, PT_TOP));
	} else {
		say(scene, "none");
	}
	inside_unlock_arena(arena);
	return scene->text;
}
