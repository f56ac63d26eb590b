/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A heap laid out by hand, and what happens in it as text.
 *
 * Sizes are chunk sizes, and hex in all text. The layout "a:90 . b:400" allocates
 * chunk a, a guard of 0x20 bytes that stays live, and chunk b. Any place is then
 * told from the nearest name below it: "b+90:370" is what is left of b after a
 * split. An allocation reads "PLACE STEP EFFECT...", and a free "STEP EFFECT...".
 */
#ifndef PTPOOL_KUNIT_SCENE_H
#define PTPOOL_KUNIT_SCENE_H

#include "rig.h"

struct scene {
	struct kunit *test;
	struct rig *rig;
	struct {
		u8 *block;
		u32 size;
	} named['z' - 'a' + 1];
	char text[256];
	size_t length;
};

struct scene *scene_on(struct rig *rig, const char *layout);
/* In a classic pool. The second has only one heap, in which chunks cover 0xfff0 bytes. */
struct scene *scene_create(struct kunit *test, const char *layout);
struct scene *scene_create_tight(struct kunit *test, const char *layout);
/* In a default pool, but with no cache in front of the arena. */
struct scene *scene_create_uncached(struct kunit *test, const char *layout);

void *scene_block(struct scene *scene, char name);
void scene_free_all(struct scene *scene, const char *names);
void scene_sort(struct scene *scene);

const char *scene_alloc(struct scene *scene, u32 size, size_t align);
const char *scene_realloc(struct scene *scene, char name, u32 size);
const char *scene_free(struct scene *scene, char name);
const char *scene_bins(struct scene *scene);
const char *scene_top(struct scene *scene);

#define EXPECT_TEXT(scene, got, text) KUNIT_EXPECT_STREQ((scene)->test, got, text)
#define EXPECT_ALLOC(scene, size, text) EXPECT_TEXT(scene, scene_alloc(scene, size, 0), text)
#define EXPECT_REALLOC(scene, name, size, text) \
	EXPECT_TEXT(scene, scene_realloc(scene, name, size), text)
#define EXPECT_FREE(scene, name, text) EXPECT_TEXT(scene, scene_free(scene, name), text)
#define EXPECT_BINS(scene, text) EXPECT_TEXT(scene, scene_bins(scene), text)
#define EXPECT_TOP(scene, text) EXPECT_TEXT(scene, scene_top(scene), text)

#endif
