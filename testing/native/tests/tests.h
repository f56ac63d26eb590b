/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_NATIVE_TESTS_H
#define PTPOOL_NATIVE_TESTS_H

#include <linux/sizes.h>

#include "model/model.h"

struct test {
	const char *file;
	const char *name;
	void (*run)(void);
	struct test *next;
};

/* Defines a case, which is named after its file and its function. */
#define TEST(function)                                                            \
	static void function(void);                                               \
	static void __attribute__((__constructor__)) add_##function(void)         \
	{                                                                         \
		static struct test test = { __FILE_NAME__, #function, function }; \
                                                                                  \
		add_test(&test);                                                  \
	}                                                                         \
	static void function(void)

/* main.c */
void add_test(struct test *test);
struct dice next_dice(void);

/* fixture.c: one pool at a time, in which sizes are those of chunks. */
void begin(struct rig_config config);
struct pt_chunk *take(u32 size);
struct pt_chunk *take_pinned(u32 size);
void give(struct pt_chunk *chunk);
unsigned int hold(unsigned int count, size_t size, gfp_t gfp);
unsigned int hold_all(size_t size, gfp_t gfp);
void free_held(unsigned int count);
bool is_filled(const u8 *block, u8 byte, size_t size);
void cycle(u32 size, unsigned int count);
void sort_unsorted(void);
void consolidate(void);
enum pt_state state_of(const struct pt_chunk *chunk);
void expect_finding(enum pt_fault fault, const struct pt_chunk *chunk);

/* crowd.c: many blocks with known contents, which sleeping callers have allocated. */
#define CROWD_MOST 60000U

extern struct crowd {
	unsigned int count;
	struct member {
		u8 *data;
		u32 size;
		u32 serial; /* in the order of allocation */
	} members[CROWD_MOST];
} crowd;

#define for_each_member(member) \
	for (struct member *member = crowd.members; member < crowd.members + crowd.count; member++)

void crowd_begin(const struct rig_config *config);
void crowd_add(size_t size);
void crowd_free_if(bool (*goes)(const struct member *member, void *data), void *data);
void crowd_thin_out(struct dice *dice, unsigned int kept_per_mille);
void crowd_shuffle(struct dice *dice);
size_t crowd_bytes(void);
void expect_member_intact(const struct member *member);

/* scenario.c: pools of random shapes, with random traffic behind them. */
#define ATOMIC (GFP_ATOMIC | __GFP_NOWARN)
#define SLEEPING (GFP_KERNEL | __GFP_NOWARN)
#define TICK_MS 1000

size_t random_size(struct dice *dice, size_t least, size_t most);
size_t random_between(struct dice *dice, size_t least, size_t most);
struct model_config random_shape(struct dice *dice);
void traffic(struct model *model);
void expect_promise_kept(struct dice *dice);
void expect_to_fall_idle(void);

#endif
