// SPDX-License-Identifier: GPL-2.0
/* Another task's call in the middle of this one. A handshake decides where, not the scheduler. */
#include <pthread.h>
#include <semaphore.h>

#include "tests.h"

static pthread_t rival;
static sem_t rival_waits_or_is_done;

static void let_the_mapping_go_on(void)
{
	sem_post(&rival_waits_or_is_done);
}

static void *alloc_on_second_cpu(void *unused)
{
	void *block;

	sim_set_cpu(1);
	block = ptpool_alloc(pool, 100, SLEEPING);
	sim_leave_cpu();
	let_the_mapping_go_on();
	return block;
}

static void start_rival_once_pages_are_mapped(void)
{
	if (!sim_counters.page_bytes)
		return;
	rig.after_unlock = NULL;
	EXPECT(!pthread_create(&rival, NULL, alloc_on_second_cpu, NULL));
	sem_wait(&rival_waits_or_is_done);
}

TEST(caller_waits_for_the_heap_that_has_taken_the_last_room)
{
	void *block;

	rig_begin(&(struct rig_config){ .cpus = 2, .limit = SZ_64K });
	sem_init(&rival_waits_or_is_done, 0, 0);
	rig.in_wait = let_the_mapping_go_on;
	rig.after_unlock = start_rival_once_pages_are_mapped;
	EXPECT(rig_alloc(100, 0, SLEEPING));
	EXPECT(!rig.after_unlock && !pthread_join(rival, &block) && block);
}

/* What kmemleak knows. It turns itself off for good if two of these overlap. */
static struct object {
	const u8 *start;
	size_t bytes;
} objects[16];

static void track_object(const void *start, size_t bytes)
{
	struct object *slot = NULL;

	for (struct object *object = objects; object < objects + ARRAY_SIZE(objects); object++) {
		if (object->start == (bytes ? NULL : start))
			slot = object;
		else if (bytes && object->start)
			EXPECT((u8 *)start >= object->start + object->bytes ||
			       (u8 *)start + bytes <= object->start);
	}
	if (bytes)
		EXPECT(slot);
	if (slot)
		*slot = (struct object){ bytes ? start : NULL, bytes };
}

static void take_any_free_space(void)
{
	ptpool_free(pool, rig_alloc(SZ_128K, 0, ATOMIC));
}

TEST(kmemleak_sees_no_overlap_as_a_block_is_resized_and_freed)
{
	struct dice dice = next_dice();

	for (int classic = 0; classic < 2; classic++) {
		void *block = NULL;

		rig_begin(&(struct rig_config){ .heap_size = SZ_4M, .classic = classic });
		rig.kmemleak = track_object;
		rig.after_unlock = take_any_free_space;
		for (int call = 0; call < 50; call++) {
			block = ptpool_realloc(pool, block, random_size(&dice, SZ_128K, SZ_1M),
					       SLEEPING);
			EXPECT(block);
		}
		ptpool_free(pool, block);
	}
}
