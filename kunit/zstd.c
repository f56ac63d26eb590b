// SPDX-License-Identifier: GPL-2.0
/* The kernel's zstd with a pool as its allocator. */
#include <linux/prandom.h>
#include <linux/zstd.h>

#include "public.h"

#ifdef HAVE_ZSTD_CUSTOM_MEM

#define TEXT_BYTES SZ_64K
#define DICTIONARY_BYTES SZ_1K
#define LEVEL 3

struct trip {
	u8 text[TEXT_BYTES];
	u8 packed[TEXT_BYTES];
	u8 unpacked[TEXT_BYTES];
};

static void *alloc_for_zstd(void *pool, size_t size)
{
	return ptpool_alloc(pool, size, GFP_KERNEL);
}

static void free_for_zstd(void *pool, void *block)
{
	ptpool_free(pool, block);
}

static struct trip *plan_trip(struct kunit *test)
{
	static const char *const words[] = { "arena ", "bin ", "chunk ", "heap ", "pool ", "top " };
	struct trip *trip = kunit_kzalloc(test, sizeof(*trip), GFP_KERNEL);
	struct rnd_state random;

	KUNIT_ASSERT_NOT_NULL(test, trip);
	prandom_seed_state(&random, 1);
	for (size_t i = 0; i < TEXT_BYTES;)
		for (const char *c = words[prandom_u32_state(&random) % ARRAY_SIZE(words)];
		     *c && i < TEXT_BYTES; c++)
			trip->text[i++] = *c;
	return trip;
}

/* Return: the packed size, or 0 if memory ran out. */
static size_t pack(struct trip *trip, zstd_custom_mem memory)
{
	zstd_compression_parameters parameters = zstd_get_cparams(LEVEL, TEXT_BYTES,
								  DICTIONARY_BYTES);
	zstd_cdict *dictionary = zstd_create_cdict_byreference(trip->text, DICTIONARY_BYTES,
							       parameters, memory);
	zstd_cctx *context = zstd_create_cctx_advanced(memory);
	size_t size = 0;

	if (dictionary && context)
		size = zstd_compress_using_cdict(context, trip->packed, TEXT_BYTES, trip->text,
						 TEXT_BYTES, dictionary);
	zstd_free_cctx(context);
	zstd_free_cdict(dictionary);
	return zstd_is_error(size) ? 0 : size;
}

static size_t unpack(struct trip *trip, size_t packed, zstd_custom_mem memory)
{
	zstd_ddict *dictionary = zstd_create_ddict_byreference(trip->text, DICTIONARY_BYTES,
							       memory);
	zstd_dctx *context = zstd_create_dctx_advanced(memory);
	size_t size = 0;

	if (dictionary && context)
		size = zstd_decompress_using_ddict(context, trip->unpacked, TEXT_BYTES,
						   trip->packed, packed, dictionary);
	zstd_free_dctx(context);
	zstd_free_ddict(dictionary);
	return size;
}

static void round_trip(struct kunit *test, unsigned int flags)
{
	struct ptpool *pool = pool_create(test, .flags = flags);
	zstd_custom_mem memory = { alloc_for_zstd, free_for_zstd, pool };
	struct trip *trip = plan_trip(test);
	size_t packed = pack(trip, memory);

	KUNIT_ASSERT_GT(test, packed, 0);
	KUNIT_EXPECT_LT(test, packed, TEXT_BYTES / 3);
	KUNIT_EXPECT_EQ(test, unpack(trip, packed, memory), TEXT_BYTES);
	KUNIT_EXPECT_EQ(test, memcmp(trip->text, trip->unpacked, TEXT_BYTES), 0);
	KUNIT_EXPECT_GT(test, stats_of(pool).peak_mapped, SZ_256K);
	EXPECT_EMPTY(test, pool, 0);
}

#else

static void round_trip(struct kunit *test, unsigned int flags)
{
	kunit_skip(test, "needs Linux 6.12's zstd, with compression");
}

#endif

static void data_survives_a_round_trip(struct kunit *test)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(pool_kinds); i++)
		round_trip(test, pool_kinds[i]);
}

static struct kunit_case cases[] = { KUNIT_CASE(data_survives_a_round_trip), {} };

PUBLIC_SUITE("zstd", .test_cases = cases);
