/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A pool under test, with a quota that counts its heaps and can refuse them.
 *
 * When the case ends, the rig expects a sound pool that counts the pages it has,
 * no fault but those that the case has expected, a limit that was never passed, and
 * every heap back once the pool is gone. Blocks may be left live.
 */
#ifndef PTPOOL_KUNIT_RIG_H
#define PTPOOL_KUNIT_RIG_H

#include <kunit/test.h>
#include <linux/delay.h>
#include <linux/kmsg_dump.h>
#include <linux/mm.h>
#include <linux/prandom.h>
#include <linux/sizes.h>

#include "inside.h"

/* For requests that are meant to fail. */
#define GFP_QUIET (GFP_KERNEL | __GFP_NOWARN)
#define GFP_QUIET_ATOMIC (GFP_ATOMIC | __GFP_NOWARN)

struct rig {
	struct kunit *test;
	struct ptpool *pool;
	u64 expected_faults;
	u64 expected_of_kind[PT_NR_FAULTS];
	bool damaged; /* on purpose, so the final check must fail */

	size_t reserve;
	size_t limit;
	size_t largest_map; /* the quota refuses more */
	bool only_worker_maps; /* and it refuses everybody else */
	/* These two are called only where sleeping is allowed. */
	void (*before_map)(struct rig *rig);
	void (*after_unmap)(struct rig *rig);
	atomic_long_t mapped;
	atomic_long_t peak;
	atomic_t maps;
	atomic_t refusals;

	struct rnd_state random;
	bool seeded;
	struct ptpool_stats stats;
	struct kmsg_dump_iter log;
	char line[512];
};

/* Both also move the case to CPU 0. The macro takes the fields of a config. */
struct rig *rig_create_from(struct kunit *test, const struct ptpool_config *config);
#define rig_create(test, ...) rig_create_from(test, &(struct ptpool_config){ __VA_ARGS__ })

const struct ptpool_stats *rig_stats(struct rig *rig);
u64 rig_faults(struct rig *rig);
void *rig_alloc(struct rig *rig, size_t size);
struct pt_place rig_place(struct rig *rig, const void *block);
u32 rig_random(struct rig *rig, u32 below);
u64 rig_seed(struct kunit *test);

void rig_refuse_maps(struct rig *rig);
void rig_allow_maps(struct rig *rig);
unsigned long rig_shrink(struct rig *rig, gfp_t gfp);
void rig_expect_all_returns(struct rig *rig);

/* For inside.c: pages count from before they are allocated until after they are freed. */
int rig_charge(struct rig *rig, size_t bytes);
void rig_uncharge(struct rig *rig, size_t bytes);

/* Poll for @condition. The deadline only ends a hang; it measures nothing. */
#define EXPECT_EVENTUALLY(test, condition)                                           \
	do {                                                                         \
		unsigned long deadline_ = jiffies + 60 * HZ;                         \
                                                                                     \
		while (!(condition)) {                                               \
			if (time_after(jiffies, deadline_)) {                        \
				KUNIT_FAIL(test, "never came true: %s", #condition); \
				break;                                               \
			}                                                            \
			usleep_range(2000, 4000);                                    \
		}                                                                    \
	} while (0)

/* Defines @array_gen_params. The rest is a format that describes the parameter at "p". */
#define DEFINE_PARAMS(array, ...)                                       \
	static void array##_describe(typeof(&(array)[0]) p, char *desc) \
	{                                                               \
		snprintf(desc, KUNIT_PARAM_DESC_SIZE, __VA_ARGS__);     \
	}                                                               \
	KUNIT_ARRAY_PARAM(array, array, array##_describe)

#define DEBUG_FLAGS (PTPOOL_RED_ZONE | PTPOOL_POISON | PTPOOL_TRACK)

#define DEFINE_SUITE(topic, cases)                                                            \
	static struct kunit_suite suite = { .name = "ptpool-" topic, .test_cases = (cases) }; \
	kunit_test_suite(suite)

/* A parameter for cases that hold in every kind of pool: the config's flags. */
const void *pool_kinds_gen_params(const void *prev, char *desc);
unsigned int pool_kind(struct kunit *test);

#endif
