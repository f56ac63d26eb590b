// SPDX-License-Identifier: GPL-2.0
/* The shim's printf() family against glibc's. */
#include <stdarg.h>
#include <wchar.h>

#include "compare.h"

#pragma GCC diagnostic ignored "-Wformat"

struct outcome {
	int result, error;
	char text[TEXT_MAX];
};

typedef int (*formatter)(char *text, size_t size, const char *format, va_list args);

static void run(formatter function, struct outcome *outcome, size_t size, const char *format,
		va_list args)
{
	va_list copy;

	memset(outcome, '#', sizeof(*outcome));
	va_copy(copy, args);
	errno = 0;
	outcome->result = function(outcome->text, size, format, copy);
	outcome->error = errno;
	va_end(copy);
}

/* The bytes behind the text must match too. After an error, C leaves the text open. */
static void compare(size_t size, const char *format, ...)
{
	struct outcome got, wanted;
	va_list args;

	va_start(args, format);
	run(ptpool_shim_vsnprintf, &got, size, format, args);
	run(vsnprintf, &wanted, size, format, args);
	va_end(args);
	if (memcmp(&got, &wanted, wanted.result < 0 ? offsetof(struct outcome, text) : sizeof(got)))
		FAIL("'%s' into %zu bytes: %d, errno %d, '%.*s'; glibc has %d, errno %d, '%.*s'",
		     format, size, got.result, got.error, (int)size, got.text, wanted.result,
		     wanted.error, (int)size, wanted.text);
}

/* Up to the length modifier. The first two arguments are a width and a precision, if wanted. */
struct start {
	char format[64];
	int stars[2];
	unsigned int nr_stars;
	size_t size;
};

static void add_count(struct dice *dice, struct start *start)
{
	if (dice_one_in(dice, 3)) {
		strcat(start->format, "*");
		start->stars[start->nr_stars++] = (int)dice_below(dice, 60) - 30;
	} else {
		strcat(start->format, PICK(dice, "", "1", "2", "3", "5", "6", "11", "23", "70"));
	}
}

static struct start random_start(struct dice *dice, const char *flags, bool precision)
{
	struct start start = { .size = dice_one_in(dice, 3) ? dice_below(dice, 20) : TEXT_MAX };

	strcpy(start.format, PICK(dice, "%", "a=%", "%%%", "\xc3\xa9%"));
	for (unsigned int n = dice_below(dice, 4); n; n--)
		strncat(start.format, &flags[dice_below(dice, strlen(flags))], 1);
	if (dice_one_in(dice, 2))
		add_count(dice, &start);
	if (precision && dice_one_in(dice, 2)) {
		strcat(start.format, ".");
		add_count(dice, &start);
	}
	return start;
}

/* A last argument shows whether the conversion has taken the right ones. */
#define COMPARE(beginning, conversion, value)                                        \
	do {                                                                         \
		struct start s = (beginning);                                        \
                                                                                     \
		strcat(strcat(s.format, conversion), "S|%d");                        \
		if (s.nr_stars == 2)                                                 \
			compare(s.size, s.format, s.stars[0], s.stars[1], value, 7); \
		else if (s.nr_stars)                                                 \
			compare(s.size, s.format, s.stars[0], value, 7);             \
		else                                                                 \
			compare(s.size, s.format, value, 7);                         \
	} while (0)

TEST(integers)
{
	struct dice dice = next_dice();

	for (unsigned int i = 0; i < ROUNDS; i++) {
		const char *letter = PICK(&dice, "d", "i", "u", "o", "x", "X", "b", "B");
		const char *length = PICK(&dice, "", "", "hh", "h", "l", "z", "t", "ll", "j");
		struct start start = random_start(&dice, "-+ #0'", true);
		u64 value = random_integer(&dice);

		strcat(start.format, length);
		if (!*length || *length == 'h')
			COMPARE(start, letter, (int)value);
		else if (*length == 'j' || length[1])
			COMPARE(start, letter, value);
		else
			COMPARE(start, letter, (long)value);
	}
}

TEST(characters_strings_and_pointers)
{
	struct dice dice = next_dice();

	for (unsigned int i = 0; i < ROUNDS / 4; i++) {
		char text[16] = "";
		wchar_t wide[16];

		add_random_chars(&dice, text, sizeof(text) - 1);
		for (unsigned int at = 0; at < sizeof(text); at++)
			wide[at] = (u8)text[at];
		COMPARE(random_start(&dice, "-", false), "c", (int)random_integer(&dice));
		COMPARE(random_start(&dice, "-", false), "lc", wide[0]);
		COMPARE(random_start(&dice, "-", true), "s", i % 16 ? text : NULL);
		COMPARE(random_start(&dice, "-", true), "ls", wide);
		COMPARE(random_start(&dice, "-", false), "p", (void *)(long)random_integer(&dice));
	}
}

TEST(a_precision_bounds_what_is_read)
{
	const char unterminated[] = { 'a', 'b' };
	const wchar_t wide[] = { 'a', 'b' };

	compare(TEXT_MAX, "%.2s%.2ls", unterminated, wide);
}

TEST(the_count_so_far_is_stored)
{
	signed char tiny[2] = { 0, 9 };
	long long large = -1;
	char text[4];

	EXPECT_EQ(ptpool_shim_snprintf(text, sizeof(text), "ab%hhn%300d%lln", tiny, 1, &large),
		  302);
	EXPECT(tiny[0] == 2 && tiny[1] == 9 && large == 302);
}

static void expect_error(int error, const char *format, ...)
{
	struct outcome got;
	va_list args;

	va_start(args, format);
	run(ptpool_shim_vsnprintf, &got, TEXT_MAX, format, args);
	va_end(args);
	if (got.result != -1 || got.error != error || !memchr(got.text, '\0', TEXT_MAX))
		FAIL("'%s': %d, errno %d", format, got.result, got.error);
}

TEST(floating_point_and_unknown_conversions_fail)
{
	for (const char *letter = "aAeEfFgG"; *letter; letter++) {
		expect_error(EINVAL, (char[]){ '%', *letter, '\0' }, 1.5);
		expect_error(EINVAL, (char[]){ 'x', '%', '.', '2', 'L', *letter, '\0' }, 1.5L);
	}
	expect_error(EINVAL, "%");
	expect_error(EINVAL, "%5l");
	expect_error(EINVAL, "%1$d", 1);
}

TEST(a_length_must_fit_in_an_int)
{
	EXPECT_EQ(ptpool_shim_snprintf(NULL, 0, "%*d", INT_MAX, 1), INT_MAX);
	expect_error(EOVERFLOW, "%*d.", INT_MAX, 1);
	expect_error(EOVERFLOW, "%*d", INT_MIN, 1);
	expect_error(EOVERFLOW, "%.99999999999999999999999d", 1);
}

static int print(const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = ptpool_shim_vprintf(format, args);
	va_end(args);
	return length;
}

TEST(the_log_and_sprintf_get_text_of_any_length)
{
	char got[TEXT_MAX], wanted[TEXT_MAX];

	for (int width = 0; width < TEXT_MAX - 10; width++) {
		int length = sprintf(wanted, "%#*x|%s\n", width, width, "end");

		shim_log[0] = '\0';
		EXPECT_EQ(print("%#*x|%s\n", width, width, "end"), length);
		EXPECT_EQ(ptpool_shim_sprintf(got, "%#*x|%s\n", width, width, "end"), length);
		EXPECT(!strcmp(shim_log, wanted) && !strcmp(got, wanted));
	}
}
