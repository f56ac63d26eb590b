// SPDX-License-Identifier: GPL-2.0
/* The parts of the shim that do not allocate, in a file that has the kernel's headers first. */
#include "public.h"

#include <linux/ctype.h>
#include <linux/kmsg_dump.h>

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

#include "shim_calls.h"

#if SIZE_MAX < INT_MAX || INT_MAX != 2147483647
#error "the kernel's limits have won"
#endif

/* The macros that turn the kernel's names into the shim's differ with the order of the headers. */
static void the_kernel_headers_do_not_bring_its_results(struct kunit *test)
{
	const char *volatile upper = "\xc3\x81";
	char word[8], text[32];
	int value;

	KUNIT_EXPECT_FALSE(test, isalpha(0xe9));
	KUNIT_EXPECT_EQ(test, tolower(0xc9), 0xc9);
	KUNIT_EXPECT_LT(test, strcasecmp(upper, "\xe3\x81"), 0);
	KUNIT_EXPECT_LT(test, strncasecmp(upper, "\xe3\x81", 1), 0);
	KUNIT_EXPECT_EQ(test, sscanf("", "%d", &value), EOF);
	KUNIT_ASSERT_EQ(test, sscanf("key=+7", "%[^=]=%d", word, &value), 2);
	snprintf(text, sizeof(text), "%s %jd %#x|%.0d|", word, (intmax_t)value, 0, 0);
	KUNIT_EXPECT_STREQ(test, (const char *)text, "key 7 0||");
	sprintf(text, "%pS", (void *)0x10);
	KUNIT_EXPECT_STREQ(test, (const char *)text, "0x10S");
}

static void calls_give_what_glibc_gave(struct kunit *test)
{
	struct shim_digest *digests = kunit_kzalloc(test, SHIM_CALLS * sizeof(*digests),
						    GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, digests);
	ptpool_kunit_shim_pool = pool_create(test);
	shim_calls_run(digests);
	for (unsigned int i = 0; i < SHIM_CALLS; i++)
		KUNIT_EXPECT_EQ_MSG(test, digests[i].value, shim_glibc_digests[i], "%s, seed %d",
				    digests[i].name, SHIM_CALLS_SEED);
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

/* Return: the first line from @log on that contains @part, from there to its end. */
static const char *logged(struct kunit *test, struct kmsg_dump_iter *log, const char *part)
{
	char *line = kunit_kzalloc(test, SZ_1K, GFP_KERNEL);
	size_t length;

	KUNIT_ASSERT_NOT_NULL(test, line);
	while (kmsg_dump_get_line(log, false, line, SZ_1K - 1, &length)) {
		line[length] = '\0';
		if (strstr(line, part))
			return strstr(line, part);
	}
	return "(no line)";
}

static void output_goes_to_the_log(struct kunit *test)
{
	struct kmsg_dump_iter log;
	char address[32];

	kmsg_dump_rewind(&log);
	log.cur_seq = log.next_seq;
	KUNIT_EXPECT_EQ(test, printf("# a %" PRId64 "\n", INT64_C(-1) * SZ_4G), 16);
	KUNIT_EXPECT_EQ(test, fwrite("# b \0\0011x\n#", 3, 3, stderr), 3);
	KUNIT_EXPECT_GE(test, puts("# c"), 0);
	errno = ENOENT;
	perror("# d");
	fprintf(stderr, "# e %p\n", test);
	KUNIT_EXPECT_EQ(test, putchar('\n'), '\n');
	KUNIT_EXPECT_EQ(test, fflush(stdout) | fflush(NULL) | ferror(stdout), 0);

	KUNIT_EXPECT_STREQ(test, logged(test, &log, "# a "), "# a -4294967296\n");
	KUNIT_EXPECT_STREQ(test, logged(test, &log, "# b "), "# b 1x\n");
	KUNIT_EXPECT_STREQ(test, logged(test, &log, "# c"), "# c\n");
	KUNIT_EXPECT_STREQ(test, logged(test, &log, "# d"), "# d: No such file or directory\n");
	scnprintf(address, sizeof(address), "# e %p\n", test);
	KUNIT_EXPECT_STREQ(test, logged(test, &log, "# e "), (const char *)address);
}

#define EXPECT_FAILS(test, call, result, error)                       \
	do {                                                          \
		errno = 0;                                            \
		KUNIT_EXPECT_EQ(test, (long)(call), result);          \
		KUNIT_EXPECT_EQ_MSG(test, errno, error, "%s", #call); \
	} while (0)

static void file_calls_fail_with_an_errno(struct kunit *test)
{
	char text[4];

	EXPECT_FAILS(test, fopen("/dev/null", "r"), 0, ENOENT);
	EXPECT_FAILS(test, freopen("/dev/null", "w", stdout), 0, ENOENT);
	EXPECT_FAILS(test, tmpfile(), 0, ENOENT);
	EXPECT_FAILS(test, remove("a"), -1, ENOENT);
	EXPECT_FAILS(test, rename("a", "b"), -1, ENOENT);
	EXPECT_FAILS(test, fread(text, 1, sizeof(text), stdin), 0, EBADF);
	EXPECT_FAILS(test, fgets(text, sizeof(text), stdin), 0, EBADF);
	EXPECT_FAILS(test, fscanf(stdin, "%3s", text), EOF, EBADF);
	EXPECT_FAILS(test, getc(stdin), EOF, EBADF);
	EXPECT_FAILS(test, getchar(), EOF, EBADF);
	EXPECT_FAILS(test, ungetc('a', stdin), EOF, EBADF);
	EXPECT_FAILS(test, fwrite("a", 1, 1, stdin), 0, EBADF);
	EXPECT_FAILS(test, fputs("a", stdin), EOF, EBADF);
	EXPECT_FAILS(test, putc('a', stdin), EOF, EBADF);
	EXPECT_FAILS(test, fclose(NULL), EOF, EBADF);
	EXPECT_FAILS(test, fseek(stdout, 0, SEEK_END), -1, ESPIPE);
	EXPECT_FAILS(test, ftell(stdin), -1, EBADF);
	KUNIT_EXPECT_TRUE(test, ferror(stdin) && !feof(stdin));
}

static void random_bytes_differ(struct kunit *test)
{
	u8 a[16] = {}, b[16] = {};

	arc4random_buf(a, sizeof(a));
	arc4random_buf(b, sizeof(b));
	KUNIT_EXPECT_NE(test, memcmp(a, b, sizeof(a)), 0);
}

static struct kunit_case cases[] = { KUNIT_CASE(the_kernel_headers_do_not_bring_its_results),
				     KUNIT_CASE(calls_give_what_glibc_gave),
				     KUNIT_CASE(numbers_are_read_as_in_c),
				     KUNIT_CASE(strncpy_pads_and_does_not_terminate),
				     KUNIT_CASE(output_goes_to_the_log),
				     KUNIT_CASE(file_calls_fail_with_an_errno),
				     KUNIT_CASE(random_bytes_differ),
				     {} };

PUBLIC_SUITE("shim-libc", .test_cases = cases);
