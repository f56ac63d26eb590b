// SPDX-License-Identifier: GPL-2.0
/* Each request for pages or slab memory fails in turn. The rig's end finds what has leaked. */
#include "tests.h"

typedef void injector_fn(unsigned long skip, unsigned long count);

static injector_fn *const injectors[] = { sim_fail_pages, sim_fail_slab };

/* @scenario sets up, calls @inject(@skip, @count), and goes on. */
static void fail_each_point(void (*scenario)(injector_fn *inject, unsigned long skip,
					     unsigned long count))
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(injectors); i++) {
		unsigned long skip = 0;
		bool failed;

		do {
			scenario(injectors[i / 2], skip++, i % 2 ? ULONG_MAX : 1);
			failed = sim_counters.injected_failures;
			injectors[i / 2](0, 0);
			if (pool) {
				sim_advance(0);
				EXPECT_EQ(sim_counters.page_bytes, rig_stats().mapped);
				expect_to_fall_idle();
				EXPECT(rig_reserve_is_whole());
				EXPECT_EQ(ptpool_check(pool), 0);
				EXPECT(rig_alloc(300 << 10, 0, SLEEPING));
			}
			rig_end();
		} while (failed);
		EXPECT(skip > 1);
	}
}

static void create(injector_fn *inject, unsigned long skip, unsigned long count)
{
	const struct rig_config config = { .cpus = 5, .nodes = 2, .reserve = 1 << 20 };
	int err;

	rig_boot(&config);
	inject(skip, count);
	err = rig_create_pool(&config);
	EXPECT_EQ(err, sim_counters.injected_failures ? -ENOMEM : 0);
}

TEST(of_create)
{
	fail_each_point(create);
}

static void grow(injector_fn *inject, unsigned long skip, unsigned long count)
{
	u64 refused = 0;

	begin((struct rig_config){ .cpus = 2, .heap_size = 128 << 10 });
	inject(skip, count);
	for (size_t size = 100 << 10; size < 2 << 20; size *= 2) {
		refused += !rig_alloc(size, 0, SLEEPING);
		refused += !rig_alloc(size, PAGE_SIZE, SLEEPING);
	}
	EXPECT_EQ(rig_stats().failed_backing, refused);
	/* The slow path has more than one try. */
	EXPECT(!refused || count > 1);
}

TEST(of_growth)
{
	fail_each_point(grow);
}

static void remap(injector_fn *inject, unsigned long skip, unsigned long count)
{
	size_t size = 200 << 10;
	u8 *block;

	begin((struct rig_config){ .heap_size = 128 << 10 });
	block = memset(rig_alloc(size, 0, SLEEPING), 7, size);
	inject(skip, count);
	for (int step = 0; step < 3; step++) {
		u8 *larger = ptpool_realloc(pool, block, 2 * size, SLEEPING);

		block = larger ?: block;
		EXPECT(block[0] == 7 && !memcmp(block, block + 1, size - 1));
		size *= larger ? 2 : 1;
		memset(block, 7, size);
	}
	ptpool_free(pool, block);
	EXPECT_EQ(rig.findings, 0);
}

TEST(of_a_growing_block)
{
	fail_each_point(remap);
}

static void work(injector_fn *inject, unsigned long skip, unsigned long count)
{
	begin((struct rig_config){ .cpus = 2, .reserve = 256 << 10 });
	EXPECT(rig_alloc_without_pages(128 << 10));
	EXPECT(!rig_alloc_without_pages(3 << 20));
	sim_counters.injected_failures = 0;
	inject(skip, count);
	sim_advance(3 * TICK_MS);
}

TEST(of_the_worker)
{
	fail_each_point(work);
}

static void set_limits(injector_fn *inject, unsigned long skip, unsigned long count)
{
	int err;

	begin((struct rig_config){ .reserve = 64 << 10, .limit = 4 << 20 });
	inject(skip, count);
	err = rig_set_limits(1 << 20, 8 << 20);
	EXPECT_EQ(err, sim_counters.injected_failures ? -ENOMEM : 0);
	inject(0, 0);
	EXPECT_EQ(rig_stats().mapped, err ? 64 << 10 : 1 << 20);
	EXPECT_EQ(!rig_alloc(5 << 20, 0, SLEEPING), !!err);
}

TEST(of_new_limits)
{
	fail_each_point(set_limits);
}
