// SPDX-License-Identifier: GPL-2.0
/*
 * The conversions of C's printf(). The kernel's lack %j and %n, read letters after %p, treat 0
 * differently with a precision or a '#', and WARN at a conversion that they do not know.
 */
#include "output.h"

/* A conversion, from its '%' to its letter. Without a precision, that is negative. */
struct conversion {
	bool left, plus, space, alternate, zero_pad, wide;
	s64 width, precision;
	unsigned int size;
	char letter;
};

static bool parse_flag(char c, struct conversion *conv)
{
	conv->left |= c == '-';
	conv->plus |= c == '+';
	conv->space |= c == ' ';
	conv->alternate |= c == '#';
	conv->zero_pad |= c == '0';
	/* The last asks for groups of digits, which the C locale does not have. */
	return c && strchr("-+ #0'", c);
}

static s64 parse_count_or_star(const char **format, va_list *args)
{
	if (**format != '*')
		return parse_count(format);
	++*format;
	return va_arg(*args, int);
}

/* Return: the position of the conversion's letter. */
static const char *parse_conversion(const char *format, va_list *args, struct conversion *conv)
{
	*conv = (struct conversion){ .precision = -1 };
	while (parse_flag(*format, conv))
		format++;
	conv->width = parse_count_or_star(&format, args);
	if (conv->width < 0) {
		conv->left = true;
		conv->width = -conv->width;
	}
	if (*format == '.') {
		format++;
		conv->precision = parse_count_or_star(&format, args);
	}
	conv->wide = *format == 'l';
	conv->size = parse_length(&format);
	conv->letter = *format;
	return format;
}

static void put_chars(struct shim_output *out, const char *chars, size_t length)
{
	for (size_t i = 0; i < length; i++)
		output_repeat(out, chars[i], 1);
}

/* Call this on both sides of a field of @length characters. */
static void pad(struct shim_output *out, const struct conversion *conv, s64 length, bool after)
{
	if (conv->left == after)
		output_repeat(out, ' ', conv->width - length);
}

static void put_field(struct shim_output *out, const struct conversion *conv, const char *chars,
		      size_t length)
{
	pad(out, conv, length, false);
	put_chars(out, chars, length);
	pad(out, conv, length, true);
}

/* Return: 0, or EILSEQ for a character that the C locale does not have. */
static int put_wide_field(struct shim_output *out, const struct conversion *conv,
			  const wide_char *chars, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (!isascii(chars[i]))
			return EILSEQ;
	pad(out, conv, length, false);
	for (size_t i = 0; i < length; i++)
		output_repeat(out, chars[i], 1);
	pad(out, conv, length, true);
	return 0;
}

static int put_char(struct shim_output *out, const struct conversion *conv, int c)
{
	if (conv->wide && !isascii(c))
		return EILSEQ;
	put_field(out, conv, &(char){ c }, 1);
	return 0;
}

static int put_string(struct shim_output *out, const struct conversion *conv, const void *string)
{
	size_t most = conv->precision < 0 ? SIZE_MAX : conv->precision, length = 0;
	const wide_char *wide = string;

	if (!string) {
		put_field(out, conv, "(null)", most < 6 ? 0 : 6);
	} else if (!conv->wide) {
		put_field(out, conv, string, strnlen(string, most));
	} else {
		while (length < most && wide[length])
			length++;
		return put_wide_field(out, conv, wide, length);
	}
	return 0;
}

/* The field is @prefix, then zeroes up to the precision or the width, then the digits. */
static void put_number(struct shim_output *out, const struct conversion *conv, const char *prefix,
		       u64 value, u32 base)
{
	const char *symbols = isupper(conv->letter) ? "0123456789ABCDEF" : "0123456789abcdef";
	char digits[64];
	s64 count = 0, length, zeroes;

	while (value) {
		u32 digit;

		value = div_u64_rem(value, base, &digit);
		digits[count++] = symbols[digit];
	}

	length = strlen(prefix) + count;
	zeroes = (conv->precision < 0 ? 1 : conv->precision) - count;
	if (conv->zero_pad && !conv->left && conv->precision < 0)
		zeroes = max_t(s64, zeroes, conv->width - length);
	/* "%#o" starts with a zero. */
	zeroes = max_t(s64, zeroes, base == 8 && conv->alternate);

	pad(out, conv, length + zeroes, false);
	put_chars(out, prefix, strlen(prefix));
	output_repeat(out, '0', zeroes);
	while (count)
		output_repeat(out, digits[--count], 1);
	pad(out, conv, length + zeroes, true);
}

/* Return: the argument in the top bits, for the caller to shift down with or without its sign. */
static u64 next_integer(const struct conversion *conv, va_list *args, unsigned int *shift)
{
	u64 value = conv->size == sizeof(u64) ? va_arg(*args, u64) : va_arg(*args, unsigned int);

	*shift = 8 * (sizeof(u64) - conv->size);
	return value << *shift;
}

static void put_signed(struct shim_output *out, const struct conversion *conv, va_list *args)
{
	unsigned int shift;
	s64 value = next_integer(conv, args, &shift);

	value >>= shift;
	if (value < 0)
		put_number(out, conv, "-", -(u64)value, 10);
	else
		put_number(out, conv, conv->plus ? "+" : conv->space ? " " : "", value, 10);
}

static void put_unsigned(struct shim_output *out, const struct conversion *conv, va_list *args,
			 u32 base)
{
	const char prefix[] = { '0', conv->letter, '\0' };
	unsigned int shift;
	u64 value = next_integer(conv, args, &shift);
	bool prefixed = conv->alternate && value && (base == 2 || base == 16);

	put_number(out, conv, prefixed ? prefix : "", value >> shift, base);
}

static void put_pointer(struct shim_output *out, const struct conversion *conv, const void *pointer)
{
	char hash[2 * sizeof(pointer) + 1];

	if (!pointer) {
		put_field(out, conv, "(nil)", 5);
	} else if (out->to_log) {
		/* Userspace reads the log, so it gets the kernel's hash of the address. */
		snprintf(hash, sizeof(hash), "%p", pointer);
		put_field(out, conv, hash, strlen(hash));
	} else {
		put_number(out, conv, "0x", (unsigned long)pointer, 16);
	}
}

/* Return: 0 or an errno. */
static int convert(struct shim_output *out, const struct conversion *conv, va_list *args)
{
	if (conv->width > INT_MAX || conv->precision > INT_MAX)
		return EOVERFLOW;

	switch (conv->letter) {
	case 'd':
	case 'i':
		put_signed(out, conv, args);
		return 0;
	case 'u':
		put_unsigned(out, conv, args, 10);
		return 0;
	case 'o':
		put_unsigned(out, conv, args, 8);
		return 0;
	case 'x':
	case 'X':
		put_unsigned(out, conv, args, 16);
		return 0;
	case 'b':
	case 'B':
		put_unsigned(out, conv, args, 2);
		return 0;
	case 'p':
		put_pointer(out, conv, va_arg(*args, void *));
		return 0;
	case 'c':
		return put_char(out, conv, va_arg(*args, int));
	case 's':
		return put_string(out, conv, va_arg(*args, void *));
	case 'n':
		store_integer(va_arg(*args, void *), conv->size, out->total);
		return 0;
	case '%':
		output_repeat(out, '%', 1);
		return 0;
	default:
		/* Floating point, or a conversion that C does not have. */
		return EINVAL;
	}
}

/* Return: the length of the whole text, or -1 with errno set. */
int ptpool_shim_format(struct shim_output *out, const char *format, va_list args)
{
	struct conversion conv;
	va_list rest;
	int error = 0;

	/* Where va_list is an array, a parameter of that type cannot be passed on by address. */
	va_copy(rest, args);
	for (; !error && *format; format++) {
		if (*format == '%') {
			format = parse_conversion(format + 1, &rest, &conv);
			error = convert(out, &conv, &rest);
		} else {
			output_repeat(out, *format, 1);
		}
		if (out->total > INT_MAX)
			error = EOVERFLOW;
	}
	va_end(rest);

	if (!error)
		return out->total;
	*ptpool_shim_errno() = error;
	return -1;
}
