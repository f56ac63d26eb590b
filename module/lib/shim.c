// SPDX-License-Identifier: GPL-2.0
/* The parts of the C library shim that need kernel headers, which the shim must not include. */
#include <linux/bug.h>
#include <linux/ctype.h>
#include <linux/export.h>
#include <linux/gfp.h>
#include <linux/kernel.h>
#include <linux/overflow.h>
#include <linux/printk.h>
#include <linux/string.h>

#include <shim/internal/exports.h>

#define FLAG_VALUE(flag) .of_##flag = (__force unsigned int)(flag),

const struct ptpool_shim_constants ptpool_shim_constants = { .page_size = PAGE_SIZE,
							     PTPOOL_SHIM_FLAGS(FLAG_VALUE) };
EXPORT_SYMBOL_GPL(ptpool_shim_constants);

void ptpool_shim_assert_failed(const char *file, int line, const char *condition)
{
	WARN(true, "%s:%d: assertion failed: %s\n", file, line, condition);
}
EXPORT_SYMBOL_GPL(ptpool_shim_assert_failed);

int ptpool_shim_vprintf(const char *format, va_list args)
{
	return vprintk(format, args);
}
EXPORT_SYMBOL_GPL(ptpool_shim_vprintf);

/* The newest kernels have no strncpy(). */
char *ptpool_shim_strncpy(char *to, const char *from, size_t size)
{
	memcpy_and_pad(to, size, from, strnlen(from, size), '\0');
	return to;
}
EXPORT_SYMBOL_GPL(ptpool_shim_strncpy);

/* Return: the value of a digit in any base up to 36, or 36 for another character. */
static unsigned int digit_value(char c)
{
	if (isdigit(c))
		return c - '0';
	return isascii(c) && isalpha(c) ? tolower(c) - 'a' + 10 : 36;
}

/* The kernel's parsers differ from C's on spaces, signs, trailing text and overflow. */
unsigned long long ptpool_shim_strto(const char *text, char **end, int base, unsigned long long max,
				     bool is_signed, int *error)
{
	unsigned long long value = 0;
	const char *at = text, *digits;
	bool negative, overflow = false;

	if (end)
		*end = (char *)text;
	if (base < 0 || base == 1 || base > 36) {
		*error = EINVAL;
		return 0;
	}

	while (isascii(*at) && isspace(*at))
		at++;
	negative = *at == '-';
	if (negative || *at == '+')
		at++;
	if ((!base || base == 16) && !strncasecmp(at, "0x", 2) && isxdigit(at[2])) {
		base = 16;
		at += 2;
	} else if (!base) {
		base = *at == '0' ? 8 : 10;
	}

	for (digits = at; digit_value(*at) < base; at++) {
		overflow |= check_mul_overflow(value, (unsigned long long)base, &value);
		overflow |= check_add_overflow(value, (unsigned long long)digit_value(*at), &value);
	}
	if (end && at != digits)
		*end = (char *)at;

	/* A signed type reaches one further below zero than above it. */
	max += is_signed && negative;
	if (overflow || value > max) {
		*error = ERANGE;
		return is_signed && negative ? -max : max;
	}
	return negative ? -value : value;
}
EXPORT_SYMBOL_GPL(ptpool_shim_strto);
