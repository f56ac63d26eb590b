// SPDX-License-Identifier: GPL-2.0
/*
 * C's sscanf(). The kernel's takes no '+', needs a width for %[, and never returns EOF. Where the
 * standard and glibc differ, this follows glibc: "0x" is a number, and %5c accepts fewer.
 */
#include "text.h"

/* A directive ends with 0, with one of these, or with an errno. */
#define MISMATCH (-1)
#define END_OF_INPUT (-2)

struct scan {
	const char *start, *at, *format;
	va_list args;
	int assigned;
};

/* A conversion, from its '%' to its letter. @to is NULL if it assigns nothing. */
struct conversion {
	void *to;
	size_t width;
	unsigned int size;
	bool wide;
	char letter;
};

static int scan_literal(struct scan *scan, char c)
{
	if (*scan->at != c)
		return *scan->at ? MISMATCH : END_OF_INPUT;
	scan->at++;
	return 0;
}

static int scan_integer(struct scan *scan, const struct conversion *conv, unsigned int base)
{
	u64 max = conv->size == sizeof(long long) ? ULLONG_MAX : ULONG_MAX;
	bool is_signed = conv->letter == 'd' || conv->letter == 'i';
	struct shim_integer integer;
	size_t length = ptpool_shim_parse_integer(scan->at, conv->width, base, &integer);
	u64 value;

	if (!length)
		return MISMATCH;
	scan->at += length;
	value = ptpool_shim_fit_integer(&integer, is_signed ? max / 2 : max, is_signed);
	if (conv->to)
		store_integer(conv->to, conv->size, value);
	return 0;
}

static int scan_pointer(struct scan *scan, struct conversion *conv)
{
	conv->size = sizeof(void *);
	if (conv->width < 5 || ptpool_shim_strncasecmp(scan->at, "(nil)", 5))
		return scan_integer(scan, conv, 16);
	scan->at += 5;
	if (conv->to)
		store_integer(conv->to, conv->size, 0);
	return 0;
}

/* Assign the next @length characters, for %c, %s or %[. */
static int scan_chars(struct scan *scan, const struct conversion *conv, size_t length)
{
	unsigned int size = conv->wide ? sizeof(wide_char) : sizeof(char);

	if (!length)
		return MISMATCH;
	for (size_t i = 0; conv->to && i < length; i++) {
		if (conv->wide && !isascii(scan->at[i]))
			return EILSEQ;
		store_integer(conv->to + i * size, size, scan->at[i]);
	}
	if (conv->to && conv->letter != 'c')
		store_integer(conv->to + length * size, size, 0);
	scan->at += length;
	return 0;
}

static int scan_word(struct scan *scan, const struct conversion *conv)
{
	size_t length = 0;

	while (length < conv->width && scan->at[length] && !isspace(scan->at[length]))
		length++;
	return scan_chars(scan, conv, length);
}

/* A '-' makes a range, unless it is at either end or the range would run backwards. */
static bool is_in_set(const u8 *set, size_t size, u8 c)
{
	for (size_t i = 0; i < size; i++) {
		bool range = set[i] == '-' && i && i + 1 < size && set[i - 1] <= set[i + 1];

		if (range ? set[i - 1] <= c && c <= set[i + 1] : set[i] == c)
			return true;
	}
	return false;
}

static int scan_set(struct scan *scan, const struct conversion *conv)
{
	bool inverted = *scan->format == '^';
	const char *set = scan->format + inverted;
	/* A ']' that comes first is a member. */
	const char *end = *set ? strchr(set + 1, ']') : NULL;
	size_t length = 0;

	if (!end)
		return EINVAL;
	scan->format = end + 1;
	while (length < conv->width && scan->at[length] &&
	       is_in_set((const u8 *)set, end - set, scan->at[length]) != inverted)
		length++;
	return scan_chars(scan, conv, length);
}

static int scan_field(struct scan *scan, struct conversion *conv)
{
	switch (conv->letter) {
	case 'd':
	case 'u':
		return scan_integer(scan, conv, 10);
	case 'i':
		return scan_integer(scan, conv, 0);
	case 'o':
		return scan_integer(scan, conv, 8);
	case 'x':
	case 'X':
		return scan_integer(scan, conv, 16);
	case 'p':
		return scan_pointer(scan, conv);
	case 'c':
		return scan_chars(scan, conv, strnlen(scan->at, conv->width));
	case 's':
		return scan_word(scan, conv);
	case '[':
		return scan_set(scan, conv);
	default:
		/* Floating point, or a conversion that C does not have. */
		return EINVAL;
	}
}

static int scan_conversion(struct scan *scan)
{
	bool assigns = *scan->format != '*';
	struct conversion conv = {};
	int result;

	scan->format += !assigns;
	conv.width = min_t(s64, parse_count(&scan->format), INT_MAX);
	conv.wide = *scan->format == 'l';
	conv.size = parse_length(&scan->format);
	conv.letter = *scan->format++;
	if (!conv.letter)
		return EINVAL;
	if (!conv.width)
		conv.width = conv.letter == 'c' ? 1 : SIZE_MAX;
	if (!strchr("c[n", conv.letter))
		scan->at = skip_c_spaces(scan->at);

	if (conv.letter == '%')
		return scan_literal(scan, '%');
	if (assigns)
		conv.to = va_arg(scan->args, void *);
	if (conv.letter == 'n') {
		if (assigns)
			store_integer(conv.to, conv.size, scan->at - scan->start);
		return 0;
	}
	result = *scan->at ? scan_field(scan, &conv) : END_OF_INPUT;
	scan->assigned += assigns && !result;
	return result;
}

int ptpool_shim_vsscanf(const char *text, const char *format, va_list args)
{
	struct scan scan = { .start = text, .at = text, .format = format };
	int result = 0;

	va_copy(scan.args, args);
	while (!result && *scan.format) {
		char c = *scan.format++;

		if (isspace(c))
			scan.at = skip_c_spaces(scan.at);
		else
			result = c == '%' ? scan_conversion(&scan) : scan_literal(&scan, c);
	}
	va_end(scan.args);

	if (result > 0)
		*ptpool_shim_errno() = result;
	if (result == EINVAL || (result == END_OF_INPUT && !scan.assigned))
		return -1;
	return scan.assigned;
}
EXPORT_SYMBOL_GPL(ptpool_shim_vsscanf);

int ptpool_shim_sscanf(const char *text, const char *format, ...)
{
	va_list args;
	int assigned;

	va_start(args, format);
	assigned = ptpool_shim_vsscanf(text, format, args);
	va_end(args);
	return assigned;
}
EXPORT_SYMBOL_GPL(ptpool_shim_sscanf);
