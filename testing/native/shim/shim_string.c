// SPDX-License-Identifier: GPL-2.0
/* The shim's strtol() family and string functions against glibc's. */
#include "../../../kunit/shim_calls.h"
#include "compare.h"

/* The kernel is written in C11. In glibc's C23 versions, "0b" is a prefix. */
long c11_strtol(const char *text, char **end, int base) __asm__("strtol");
long long c11_strtoll(const char *text, char **end, int base) __asm__("strtoll");
unsigned long c11_strtoul(const char *text, char **end, int base) __asm__("strtoul");
unsigned long long c11_strtoull(const char *text, char **end, int base) __asm__("strtoull");

/* C does not say where the text ends if the base is wrong. */
#define COMPARE_STRTO(function, text, base, max, is_signed)                                 \
	do {                                                                                \
		char *end = (text), *got_end;                                               \
		typeof(function("", NULL, 0)) wanted, got;                                  \
		int error;                                                                  \
                                                                                            \
		errno = 0;                                                                  \
		wanted = function(text, &end, base);                                        \
		error = errno;                                                              \
		errno = 0;                                                                  \
		got = ptpool_shim_strto(text, &got_end, base, max, is_signed);              \
		if (got != wanted || errno != error || (error != EINVAL && got_end != end)) \
			FAIL(#function " of '%s' in base %d", text, base);                  \
	} while (0)

TEST(integers_from_text)
{
	static const int bases[] = { 0, 0, 8, 10, 10, 16, 16 };
	struct dice dice = next_dice();

	for (unsigned int i = 0; i < ROUNDS; i++) {
		int base = dice_one_in(&dice, 4) ? (int)dice_below(&dice, 40) - 1 :
						   bases[dice_below(&dice, ARRAY_SIZE(bases))];
		char text[TEXT_MAX] = "";

		add_random_number(&dice, text);
		COMPARE_STRTO(c11_strtol, text, base, LONG_MAX, true);
		COMPARE_STRTO(c11_strtoll, text, base, LLONG_MAX, true);
		COMPARE_STRTO(c11_strtoul, text, base, ULONG_MAX, false);
		COMPARE_STRTO(c11_strtoull, text, base, ULLONG_MAX, false);
	}
}

static int sign(int value)
{
	return (value > 0) - (value < 0);
}

TEST(comparing_and_copying)
{
	struct dice dice = next_dice();

	for (unsigned int i = 0; i < ROUNDS; i++) {
		char a[8] = "", b[8] = "", got[] = "##########", wanted[] = "##########";
		size_t n = dice_below(&dice, sizeof(got));

		add_random_chars(&dice, a, 4);
		for (unsigned int at = 0; a[at]; at++)
			b[at] = a[at] ^ (dice_one_in(&dice, 2) ? 'a' ^ 'A' : 0);
		add_random_chars(&dice, dice_one_in(&dice, 2) ? a : b, 1);
		strncpy(wanted, a, n);
		if (sign(ptpool_shim_strcasecmp(a, b)) != sign(strcasecmp(a, b)) ||
		    sign(ptpool_shim_strncasecmp(a, b, n)) != sign(strncasecmp(a, b, n)) ||
		    ptpool_shim_strncpy(got, a, n) != got || memcmp(got, wanted, sizeof(got)))
			FAIL("'%s', '%s' and %zu", a, b, n);
	}
}

/* glibc adds the number to an unknown error, in a buffer of the thread's. */
TEST(error_messages)
{
	for (int error = -10; error < 5000; error++) {
		const char *wanted = strerrordesc_np(error) ?: "Unknown error";

		if (strcmp(ptpool_shim_strerror(error), wanted))
			FAIL("errno %d is '%s'", error, ptpool_shim_strerror(error));
	}
}

/* The functions that are the kernel's own run only in a guest, where KUnit expects these. */
TEST(the_recorded_digests_are_those_of_glibc)
{
	struct shim_digest digests[SHIM_CALLS];
	bool same = true;

	shim_calls_run(digests);
	for (unsigned int i = 0; i < SHIM_CALLS; i++) {
		fprintf(stderr, "\t0x%08x, /* %s */\n", digests[i].value, digests[i].name);
		same &= digests[i].name && digests[i].value == shim_glibc_digests[i];
	}
	EXPECT(same);
}
