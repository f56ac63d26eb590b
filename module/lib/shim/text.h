/* SPDX-License-Identifier: GPL-2.0 */
/* What the shim's text functions share. */
#ifndef PTPOOL_LIB_SHIM_TEXT_H
#define PTPOOL_LIB_SHIM_TEXT_H

#include "kernel.h"

/* This replaces the kernel's character classes, which are Latin-1's, with the C locale's. */
#include <shim/ctype.h>
#include <shim/internal/exports.h>

/* The log gets text in pieces of at most this size, which printk() joins again. */
#define SHIM_LOG_PIECE 128

typedef __WCHAR_TYPE__ wide_char;

struct shim_integer {
	u64 magnitude;
	bool negative;
	bool overflow;
};

size_t ptpool_shim_parse_integer(const char *text, size_t limit, unsigned int base,
				 struct shim_integer *integer);
u64 ptpool_shim_fit_integer(const struct shim_integer *integer, u64 max, bool is_signed);

static inline const char *skip_c_spaces(const char *text)
{
	while (isspace(*text))
		text++;
	return text;
}

/* Consume a conversion's width or precision. Return: its value, or more than INT_MAX. */
static inline s64 parse_count(const char **format)
{
	s64 count = 0;

	for (; isdigit(**format); ++*format)
		if (count <= INT_MAX)
			count = count * 10 + **format - '0';
	return count;
}

/* Consume a conversion's length modifier. Return: the size of the integer that it stands for. */
static inline unsigned int parse_length(const char **format)
{
	char letter = *(*format)++;
	bool doubled = (letter == 'h' || letter == 'l') && **format == letter;

	*format += doubled;
	switch (letter) {
	case 'h':
		return doubled ? sizeof(char) : sizeof(short);
	case 'l':
		return doubled ? sizeof(long long) : sizeof(long);
	case 'j':
	case 'L':
		return sizeof(long long);
	case 't':
	case 'z':
		return sizeof(size_t);
	default:
		--*format;
		return sizeof(int);
	}
}

static inline void store_integer(void *to, unsigned int size, u64 value)
{
	if (size == sizeof(u8))
		*(u8 *)to = value;
	else if (size == sizeof(u16))
		*(u16 *)to = value;
	else if (size == sizeof(u32))
		*(u32 *)to = value;
	else
		*(u64 *)to = value;
}

#endif
