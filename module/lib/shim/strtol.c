// SPDX-License-Identifier: GPL-2.0
/* Integers from text. The kernel's parsers differ from C's on spaces, signs and overflow. */
#include "text.h"

#define MAX_BASE 36

/* Return: the value of a digit in any base, or MAX_BASE for another character. */
static unsigned int digit_value(char c)
{
	if (isdigit(c))
		return c - '0';
	return isalpha(c) ? tolower(c) - 'a' + 10 : MAX_BASE;
}

/*
 * Read a sign, a prefix and digits from at most @limit characters, which must not be 0.
 * Return: how many characters that took, or 0 if there was no digit. The 0 of "0x" is a digit.
 */
size_t ptpool_shim_parse_integer(const char *text, size_t limit, unsigned int base,
				 struct shim_integer *integer)
{
	size_t sign = *text == '-' || *text == '+', at = sign;
	bool overflow = false;
	u64 value = 0;

	if ((!base || base == 16) && limit - at >= 2 && text[at] == '0' &&
	    tolower(text[at + 1]) == 'x') {
		base = 16;
		at += 2;
	} else if (!base) {
		base = text[at] == '0' ? 8 : 10;
	}

	for (; at < limit && digit_value(text[at]) < base; at++) {
		overflow |= check_mul_overflow(value, (u64)base, &value);
		overflow |= check_add_overflow(value, (u64)digit_value(text[at]), &value);
	}
	*integer = (struct shim_integer){ value, *text == '-', overflow };
	return at > sign ? at : 0;
}

/* Return: @integer in a type that reaches up to @max, or that type's limit with errno set. */
u64 ptpool_shim_fit_integer(const struct shim_integer *integer, u64 max, bool is_signed)
{
	bool below_zero = is_signed && integer->negative;

	/* A signed type reaches one further below zero than above it. */
	max += below_zero;
	if (integer->overflow || integer->magnitude > max) {
		*ptpool_shim_errno() = ERANGE;
		return below_zero ? -max : max;
	}
	return integer->negative ? -integer->magnitude : integer->magnitude;
}

unsigned long long ptpool_shim_strto(const char *text, char **end, int base, unsigned long long max,
				     bool is_signed)
{
	const char *start = skip_c_spaces(text);
	struct shim_integer integer = {};
	size_t length = 0;

	if (base < 0 || base == 1 || base > MAX_BASE)
		*ptpool_shim_errno() = EINVAL;
	else
		length = ptpool_shim_parse_integer(start, SIZE_MAX, base, &integer);

	/* Of a "0x" with no digit after it, only the 0 belongs to the number. */
	if (length && base <= 16 && tolower(start[length - 1]) == 'x')
		length--;
	if (end)
		*end = (char *)(length ? start + length : text);
	return ptpool_shim_fit_integer(&integer, max, is_signed);
}
EXPORT_SYMBOL_GPL(ptpool_shim_strto);
