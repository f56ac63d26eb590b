// SPDX-License-Identifier: GPL-2.0
#include "blocks.h"
#include "faults.h"

#define KIND(name, counter) { name, offsetof(struct ptpool_stats, counter) }

static const struct {
	const char *name;
	size_t counter;
} kinds[PT_NR_FAULTS] = {
	[PT_FAULT_DOUBLE_FREE] = KIND("double free", fault_double_free),
	[PT_FAULT_FOREIGN] = KIND("foreign pointer", fault_foreign),
	[PT_FAULT_WRONG_POOL] = KIND("another pool's pointer", fault_wrong_pool),
	[PT_FAULT_INTERIOR] = KIND("interior pointer", fault_interior),
	[PT_FAULT_MISALIGNED] = KIND("misaligned pointer", fault_misaligned),
	[PT_FAULT_HEADER] = KIND("damaged header", fault_header),
	[PT_FAULT_LINK] = KIND("damaged link", fault_link),
	[PT_FAULT_RED_ZONE] = KIND("red zone overwritten", fault_red_zone),
	[PT_FAULT_POISON] = KIND("write after free", fault_poison),
};

/* Pass a pointer that must be refused. Return: the function that passed it. */
const void *offer(struct rig *rig, enum taker taker, void *pointer)
{
	switch (taker) {
	case BY_FREE:
		caller_free(rig->pool, pointer);
		return caller_free;
	case BY_REALLOC:
		KUNIT_EXPECT_NULL(rig->test, caller_realloc(rig->pool, pointer, 40));
		return caller_realloc;
	case BY_REALLOC_TO_ZERO:
		KUNIT_EXPECT_PTR_EQ(rig->test, caller_realloc(rig->pool, pointer, 0),
				    ZERO_SIZE_PTR);
		return caller_realloc;
	default:
		KUNIT_EXPECT_EQ(rig->test, caller_usable_size(rig->pool, pointer), 0);
		return caller_usable_size;
	}
}

/* Just @count faults have come since the last expectation, all of this kind. */
void expect_counted(struct rig *rig, enum pt_fault fault, u64 count)
{
	const u64 *counter = (const void *)&rig->stats + kinds[fault].counter;

	rig->expected_faults += count;
	rig->expected_of_kind[fault] += count;
	KUNIT_EXPECT_EQ(rig->test, rig_faults(rig), rig->expected_faults);
	KUNIT_EXPECT_EQ_MSG(rig->test, *counter, rig->expected_of_kind[fault], "%s",
			    kinds[fault].name);
}

/* A foreign pointer has no place. */
void expect_fault(struct rig *rig, enum pt_fault fault, struct pt_place place, const void *caller)
{
	if (fault == PT_FAULT_FOREIGN)
		log_expect(rig, caller, "%s, caller", kinds[fault].name);
	else
		log_expect(rig, caller, "%s at %llu+0x%x, caller", kinds[fault].name, place.heap,
			   place.offset);
	log_expect_end(rig);
	expect_counted(rig, fault, 1);
}

/* Every call that takes a block refuses @pointer, says so, and changes nothing. */
void expect_refused(struct rig *rig, void *pointer, enum pt_fault fault, struct pt_place place)
{
	u64 in_use = rig_stats(rig)->in_use;

	inside_unlimit_reports(rig->pool);
	for (enum taker taker = 0; taker < NR_TAKERS; taker++)
		expect_fault(rig, fault, place, offer(rig, taker, pointer));
	KUNIT_EXPECT_EQ(rig->test, rig_stats(rig)->in_use, in_use);
	KUNIT_EXPECT_EQ(rig->test, rig_stats(rig)->set_aside, 0);
}

/*
 * Two CPUs get blocks of @size and of others, none twice and none that holds
 * @never, which may be NULL. No further fault comes of it.
 */
void expect_serving(struct rig *rig, size_t size, const void *never)
{
	struct blocks *blocks = blocks_create(rig, 2 * (12 + 4 + 2));
	struct kunit *test = rig->test;

	for (unsigned int cpu = 0; cpu < min(2U, num_online_cpus()); cpu++) {
		move_to_cpu(test, cpu);
		KUNIT_EXPECT_EQ(test, blocks_add_many(blocks, 12, size, GFP_KERNEL), 12);
		KUNIT_EXPECT_EQ(test, blocks_add_many(blocks, 4, 24, GFP_KERNEL), 4);
		KUNIT_EXPECT_EQ(test, blocks_add_many(blocks, 2, 3000, GFP_KERNEL), 2);
	}
	blocks_expect_disjoint(blocks);
	for (unsigned int i = 0; i < blocks->count; i++)
		KUNIT_EXPECT_GE(test, (unsigned long)never - (unsigned long)blocks->at[i].start,
				blocks->at[i].size);
	blocks_free(blocks);
	move_to_cpu(test, 0);
	log_expect_end(rig);
	KUNIT_EXPECT_EQ(test, rig_faults(rig), rig->expected_faults);
}
