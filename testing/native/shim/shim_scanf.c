// SPDX-License-Identifier: GPL-2.0
/* The shim's sscanf() against glibc's. */
#include "compare.h"

#pragma GCC diagnostic ignored "-Wformat"

#define FIELDS 4

/* The kernel is written in C11. In glibc's C23 version, "0b" is a prefix. */
int c11_sscanf(const char *text, const char *format, ...) __asm__("__isoc99_sscanf");

struct outcome {
	int result, error;
	u64 fields[FIELDS + 1][TEXT_MAX / 2];
};

static void run(int (*function)(const char *text, const char *format, ...), struct outcome *to,
		const char *text, const char *format)
{
	memset(to, '#', sizeof(*to));
	errno = 0;
	to->result = function(text, format, to->fields[0], to->fields[1], to->fields[2],
			      to->fields[3], to->fields[4]);
	to->error = errno;
}

static void compare(const char *text, const char *format)
{
	struct outcome got, wanted;

	run(ptpool_shim_sscanf, &got, text, format);
	run(c11_sscanf, &wanted, text, format);
	/* C does not say what errno is after a number that is too large. */
	if (got.result != wanted.result || memcmp(got.fields, wanted.fields, sizeof(got.fields)))
		FAIL("'%s' read with '%s': %d, first %#llx; glibc has %d, first %#llx", text,
		     format, got.result, got.fields[0][0], wanted.result, wanted.fields[0][0]);
}

static void add_set(struct dice *dice, char *format)
{
	strcat(format, PICK(dice, "[", "[^"));
	strcat(format, PICK(dice, "]", "-", "a", "0", " ", "\xc3"));
	for (unsigned int n = dice_below(dice, 5); n; n--)
		strcat(format, PICK(dice, "-", "-", "a-z", "0-9", "A", "f", "^", "%", "\xe3"));
	strcat(format, "]");
}

/* Add a directive to @format, and to @text something that it may well match. */
static void add_directive(struct dice *dice, char *text, char *format)
{
	unsigned int kind = dice_below(dice, 10);

	if (!kind) {
		strcat(format, PICK(dice, " ", "\n ", "a", "%%", "\xa0", "%n", "%hhn", "%*n"));
		strcat(text, PICK(dice, "", " ", "a", "%", " %", "\xa0"));
		return;
	}
	strcat(format, PICK(dice, "%", "%", "%", "%*", " %"));
	strcat(format, PICK(dice, "", "", "", "", "1", "2", "3", "5", "20"));
	if (kind < 6) {
		strcat(format, PICK(dice, "", "", "hh", "h", "l", "ll", "j", "z", "t"));
		strcat(format, PICK(dice, "d", "i", "u", "o", "x", "X"));
		add_random_number(dice, text);
	} else if (kind == 6) {
		strcat(format, "p");
		strcat(text, PICK(dice, "", "", "(nil)", " (NIL)", "(ni"));
		add_random_number(dice, text);
	} else {
		if (kind == 7)
			add_set(dice, format);
		else
			strcat(format, PICK(dice, "c", "s"));
		add_random_chars(dice, text, 6);
	}
}

TEST(random_formats)
{
	struct dice dice = next_dice();

	for (unsigned int i = 0; i < ROUNDS; i++) {
		char text[TEXT_MAX] = "", format[TEXT_MAX] = "";

		for (unsigned int n = dice_below(&dice, FIELDS) + 1; n; n--)
			add_directive(&dice, text, format);
		if (dice_one_in(&dice, 4))
			text[dice_below(&dice, strlen(text) + 1)] = '\0';
		compare(text, strcat(format, PICK(&dice, "", "%n")));
	}
}

TEST(wide_characters)
{
	compare("ab cd,ef", "%lc%ls %l[a-d],%2lc");
	compare("1 \xe3", "%d %ls");
}

TEST(floating_point_and_unknown_conversions_fail)
{
	static const char *const formats[] = { "%f", "%d%lf", "%*e", "%Lg", "%a",
					       "%",  "%y",    "%[",  "%[^]" };
	struct outcome got;

	for (unsigned int i = 0; i < ARRAY_SIZE(formats); i++) {
		run(ptpool_shim_sscanf, &got, "1 2.5", formats[i]);
		if (got.result != EOF || got.error != EINVAL)
			FAIL("'%s': %d, errno %d", formats[i], got.result, got.error);
	}
}
