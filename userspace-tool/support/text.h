/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers and names, between people and the program. */
#ifndef PTPOOLCTL_TEXT_H
#define PTPOOLCTL_TEXT_H

#include <stdbool.h>
#include <stdint.h>

/* Returned by value, so that a call can be an argument of printf(). */
struct size_text {
	char text[24];
};

/* A copy in valid UTF-8, with \xNN for each byte that is not part of a visible character. */
char *text_printable(const char *text);

/* Cuts the next word off *@rest. Returns NULL when none is left. */
char *next_word(char **rest);

/* Decimal, or hex after 0x. */
bool parse_number(const char *text, uint64_t *value);
/* Such as 100, 4K or 1.5M, to the nearest byte. Returns NULL, or what is wrong with @text. */
const char *parse_size(const char *text, uint64_t *value);

/* More than 0, such as 10, 0.5 or 2s. */
bool parse_seconds(const char *text, double *seconds);

/* "1.5M", for people. */
struct size_text size_rounded(uint64_t bytes);
/* "1536K", for parse_size(). */
struct size_text size_exact(uint64_t bytes);

static inline uint64_t round_up_to(uint64_t value, uint64_t step)
{
	return (value + step - 1) / step * step;
}

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
