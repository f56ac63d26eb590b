// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "text.h"

#define MAX_SECONDS 1e9
#define NO_BREAK_SPACE "\xc2\xa0"

static const char units[] = "KMG";

char *text_printable(const char *text)
{
	GString *safe = g_string_new(NULL);

	while (*text) {
		gunichar c = g_utf8_get_char_validated(text, -1);

		if (g_unichar_validate(c) && g_unichar_isprint(c)) {
			g_string_append_unichar(safe, c);
			text = g_utf8_next_char(text);
		} else {
			g_string_append_printf(safe, "\\x%02x", (unsigned char)*text++);
		}
	}
	return g_string_free(safe, FALSE);
}

/* Text pasted from a web page has no-break spaces, which look like any other. */
static size_t space_length(const char *text)
{
	if (text[0] == NO_BREAK_SPACE[0] && text[1] == NO_BREAK_SPACE[1])
		return 2;
	return g_ascii_isspace(*text);
}

char *next_word(char **rest)
{
	char *word = *rest;
	char *end;

	while (space_length(word))
		word += space_length(word);
	for (end = word; g_ascii_isgraph(*end) || (*end && !space_length(end));)
		end++;
	*rest = end + space_length(end);
	*end = '\0';
	return *word ? word : NULL;
}

/* Returns the end of the digits, which is @text if there are none; NULL on overflow. */
static const char *scan_number(const char *text, uint64_t *value)
{
	int base = 10;

	if (text[0] == '0' && g_ascii_tolower(text[1]) == 'x' && g_ascii_isxdigit(text[2])) {
		base = 16;
		text += 2;
	}
	for (*value = 0;; text++) {
		int digit = g_ascii_xdigit_value(*text);

		if (digit < 0 || digit >= base)
			return text;
		if (__builtin_mul_overflow(*value, base, value) ||
		    __builtin_add_overflow(*value, digit, value))
			return NULL;
	}
}

bool parse_number(const char *text, uint64_t *value)
{
	const char *end = scan_number(text, value);

	return end && end != text && !*end;
}

/* Reads the digits after a decimal point, and returns their end. */
static const char *scan_fraction(const char *text, double *fraction)
{
	double weight = 1;

	for (*fraction = 0; g_ascii_isdigit(*text); text++) {
		weight /= 10;
		*fraction += weight * g_ascii_digit_value(*text);
	}
	return text;
}

/* Reads K, KB, KiB and their like, or B, or nothing. Returns the bytes of one, or 0. */
static uint64_t unit_bytes(const char *text)
{
	const char *unit = *text ? strchr(units, g_ascii_toupper(*text)) : NULL;

	if (unit)
		text += g_ascii_strcasecmp(text + 1, "iB") ? 1 : 2;
	if (*text && g_ascii_strcasecmp(text, "B"))
		return 0;
	return unit ? UINT64_C(1024) << 10 * (unit - units) : 1;
}

const char *parse_size(const char *text, uint64_t *value)
{
	const char *end = scan_number(text, value);
	bool has_fraction = end && *end == '.' && g_ascii_isdigit(end[1]) && !strpbrk(text, "xX");
	double fraction = 0;
	uint64_t unit;

	if (!end)
		return "is too large";
	if (has_fraction)
		end = scan_fraction(end + 1, &fraction);
	if (end == text)
		return *text == '-' ? "is negative" : "is not a number such as 100, 0x40 or 1.5M";
	unit = unit_bytes(end);
	/* 1.000 and 1,000 are each one in some countries, and a thousand in others. */
	if (*end == '.' || *end == ',' || (has_fraction && unit == 1))
		return "must be without separators, such as 1500, or have a point and a unit, such as 1.5K";
	if (!unit)
		return "has an unknown suffix; use K, M or G, or 0x before hex digits";
	if (__builtin_mul_overflow(*value, unit, value) ||
	    __builtin_add_overflow(*value, (uint64_t)(fraction * (double)unit + 0.5), value))
		return "is too large";
	return NULL;
}

bool parse_seconds(const char *text, double *seconds)
{
	char *end;

	*seconds = g_ascii_strtod(text, &end);
	return *seconds > 0 && *seconds <= MAX_SECONDS && (!*end || !strcmp(end, "s"));
}

struct size_text size_rounded(uint64_t bytes)
{
	double value = (double)bytes / 1024;
	const char *unit = units;
	struct size_text size;

	for (; value >= 1023.95 && unit[1]; unit++)
		value /= 1024;
	if (bytes < 1024)
		snprintf(size.text, sizeof(size.text), "%" PRIu64, bytes);
	else
		snprintf(size.text, sizeof(size.text), "%.1f%c", value, *unit);
	return size;
}

struct size_text size_exact(uint64_t bytes)
{
	struct size_text size;
	char suffix[2] = "";

	for (const char *unit = units; *unit && bytes && bytes % 1024 == 0; unit++) {
		bytes /= 1024;
		suffix[0] = *unit;
	}
	snprintf(size.text, sizeof(size.text), "%" PRIu64 "%s", bytes, suffix);
	return size;
}
