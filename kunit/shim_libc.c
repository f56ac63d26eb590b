// SPDX-License-Identifier: GPL-2.0
/* The parts of the shim that do not allocate, in a file that has the kernel's headers first. */
#include "public.h"

#include <linux/ctype.h>

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <malloc.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#if SIZE_MAX < INT_MAX || INT_MAX != 2147483647
#error "the kernel's limits have won"
#endif

static unsigned int count_class(int (*is_member)(int c))
{
	unsigned int members = 0;

	for (int c = EOF; c <= UCHAR_MAX; c++)
		members += !!is_member(c);
	return members;
}

static void characters_are_those_of_the_c_locale(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, count_class(isalnum), 62);
	KUNIT_EXPECT_EQ(test, count_class(isalpha), 52);
	KUNIT_EXPECT_EQ(test, count_class(isblank), 2);
	KUNIT_EXPECT_EQ(test, count_class(iscntrl), 33);
	KUNIT_EXPECT_EQ(test, count_class(isdigit), 10);
	KUNIT_EXPECT_EQ(test, count_class(isgraph), 94);
	KUNIT_EXPECT_EQ(test, count_class(islower), 26);
	KUNIT_EXPECT_EQ(test, count_class(isprint), 95);
	KUNIT_EXPECT_EQ(test, count_class(ispunct), 32);
	KUNIT_EXPECT_EQ(test, count_class(isspace), 6);
	KUNIT_EXPECT_EQ(test, count_class(isupper), 26);
	KUNIT_EXPECT_EQ(test, count_class(isxdigit), 22);
	KUNIT_EXPECT_EQ(test, toupper('q'), 'Q');
	KUNIT_EXPECT_EQ(test, tolower('Q'), 'q');
	KUNIT_EXPECT_EQ(test, toupper(0xe9), 0xe9);
	KUNIT_EXPECT_EQ(test, tolower(EOF), EOF);
}

static void numbers_are_read_as_in_c(struct kunit *test)
{
	static const struct {
		const char *text;
		int base;
		long long value;
		int length, error;
	} numbers[] = {
		{ " \t-42 apples", 10, -42, 5 },
		{ "+0X1f", 0, 31, 5 },
		{ "0xg", 16, 0, 1 },
		{ "0178", 0, 15, 3 },
		{ "Zz", 36, 1295, 2 },
		{ " -", 10, 0, 0 },
		{ "\2401", 10, 0, 0 },
		{ "9223372036854775807", 10, LLONG_MAX, 19 },
		{ "9223372036854775808", 10, LLONG_MAX, 19, ERANGE },
		{ "-9223372036854775808", 10, LLONG_MIN, 20 },
		{ "-9223372036854775809", 10, LLONG_MIN, 20, ERANGE },
		{ "18446744073709551617", 10, LLONG_MAX, 20, ERANGE },
		{ "1", 37, 0, 0, EINVAL },
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(numbers); i++) {
		const char *text = numbers[i].text;
		char *end;

		errno = 0;
		KUNIT_EXPECT_EQ_MSG(test, strtoll(text, &end, numbers[i].base), numbers[i].value,
				    "%s", text);
		KUNIT_EXPECT_EQ_MSG(test, end - text, numbers[i].length, "%s", text);
		KUNIT_EXPECT_EQ_MSG(test, errno, numbers[i].error, "%s", text);
	}

	errno = 0;
	KUNIT_EXPECT_EQ(test, strtoul("-1", NULL, 10), ULONG_MAX);
	KUNIT_EXPECT_EQ(test, strtoull("18446744073709551615", NULL, 10), ULLONG_MAX);
	KUNIT_EXPECT_EQ(test, errno, 0);
	KUNIT_EXPECT_EQ(test, strtoul("-18446744073709551616", NULL, 10), ULONG_MAX);
	KUNIT_EXPECT_EQ(test, errno, ERANGE);
	KUNIT_EXPECT_EQ(test, strtol("-99999999999999999999", NULL, 10), LONG_MIN);
}

static void strncpy_pads_and_does_not_terminate(struct kunit *test)
{
	char text[] = "#####";

	KUNIT_EXPECT_PTR_EQ(test, strncpy(text, "abcdef", 4), &text[0]);
	KUNIT_EXPECT_EQ(test, memcmp(text, "abcd#", 5), 0);
	strncpy(text, "x", 4);
	KUNIT_EXPECT_EQ(test, memcmp(text, "x\0\0\0#", 5), 0);
}

static void text_is_formatted_and_printed(struct kunit *test)
{
	char text[32];

	snprintf(text, sizeof(text), "%" PRId64 " %" PRIx32, INT64_C(-1) * SZ_4G, UINT32_C(255));
	KUNIT_EXPECT_STREQ(test, (const char *)text, "-4294967296 ff");
	KUNIT_EXPECT_GE(test, fprintf(stderr, "# %s\n", text), (int)strlen(text));
}

static void random_bytes_differ(struct kunit *test)
{
	u8 a[16] = {}, b[16] = {};

	arc4random_buf(a, sizeof(a));
	arc4random_buf(b, sizeof(b));
	KUNIT_EXPECT_NE(test, memcmp(a, b, sizeof(a)), 0);
}

static struct kunit_case cases[] = { KUNIT_CASE(characters_are_those_of_the_c_locale),
				     KUNIT_CASE(numbers_are_read_as_in_c),
				     KUNIT_CASE(strncpy_pads_and_does_not_terminate),
				     KUNIT_CASE(text_is_formatted_and_printed),
				     KUNIT_CASE(random_bytes_differ),
				     {} };

PUBLIC_SUITE("shim-libc", .test_cases = cases);
