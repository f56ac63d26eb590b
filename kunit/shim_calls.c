// SPDX-License-Identifier: GPL-2.0
/*
 * Plain C that calls the C library with random input, and keeps a digest of each function's
 * results. It is built against the shim for KUnit, and against glibc for the native tests.
 */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "shim_calls.h"

#define ROUNDS 3000
#define LONGEST 40

struct calls {
	struct shim_digest *next, *end;
	uint32_t random;
	/* The inputs, and what a call may write to. */
	char a[LONGEST + 1], b[LONGEST + 1], to[4 * LONGEST];
	size_t n;
	int c;
};

static unsigned int below(struct calls *t, unsigned int bound)
{
	t->random = t->random * 1664525 + 1013904223;
	return (t->random >> 8) % bound;
}

/* Few enough that they meet, with some that are letters only in Latin-1. */
static char random_char(struct calls *t)
{
	return "aA17-+ \xc3\xe3"[below(t, 9)];
}

static void choose_inputs(struct calls *t)
{
	size_t length = below(t, LONGEST + 1), from = below(t, 2) ? below(t, length + 1) : 0;

	for (size_t i = 0; i <= LONGEST; i++)
		t->a[i] = i < length ? random_char(t) : '\0';
	/* The second string is a part of the first, often with one character changed. */
	length = below(t, 2) ? length - from : below(t, length - from + 1);
	for (size_t i = 0; i <= LONGEST; i++)
		t->b[i] = i < length ? t->a[from + i] : '\0';
	if (length && below(t, 2)) {
		from = below(t, length);
		t->b[from] = random_char(t);
	}
	t->n = below(t, LONGEST + 1);
	t->c = below(t, 8) ? (unsigned char)random_char(t) : 0;
	t->c += 256 * ((int)below(t, 3) - 1);
}

static void reset_output(struct calls *t)
{
	for (size_t i = 0; i < sizeof(t->to); i++)
		t->to[i] = i <= LONGEST ? t->a[i] : '#';
}

static void note(struct calls *t, const char *name, long long result)
{
	if (t->next < t->end) {
		uint32_t value = (t->next->value ^ (uint32_t)result) * 16777619 + (result >> 32);

		for (size_t i = 0; i < sizeof(t->to); i++)
			value = (value ^ (unsigned char)t->to[i]) * 16777619;
		*t->next++ = (struct shim_digest){ name, value ^ value >> 15 };
	} else {
		t->end[-1].name = NULL;
	}
	reset_output(t);
}

static int sign(int value)
{
	return (value > 0) - (value < 0);
}

static long long place(const struct calls *t, const void *pointer)
{
	return pointer ? (const char *)pointer - t->a : -1;
}

#define VALUE(function, ...) note(t, #function, function(__VA_ARGS__))
#define TRUTH(function, ...) note(t, #function, !!function(__VA_ARGS__))
#define SIGN(function, ...) note(t, #function, sign(function(__VA_ARGS__)))
#define PLACE(function, ...) note(t, #function, place(t, function(__VA_ARGS__)))

static void call_ctype(struct calls *t, int c)
{
	TRUTH(isalnum, c);
	TRUTH(isalpha, c);
	TRUTH(isascii, c);
	TRUTH(isblank, c);
	TRUTH(iscntrl, c);
	TRUTH(isdigit, c);
	TRUTH(isgraph, c);
	TRUTH(islower, c);
	TRUTH(isprint, c);
	TRUTH(ispunct, c);
	TRUTH(isspace, c);
	TRUTH(isupper, c);
	TRUTH(isxdigit, c);
	VALUE(tolower, c);
	VALUE(toupper, c);
}

static void call_readers(struct calls *t)
{
	PLACE(memchr, t->a, t->c, t->n);
	SIGN(memcmp, t->a, t->b, t->n);
	SIGN(strcasecmp, t->a, t->b);
	PLACE(strchr, t->a, t->c);
	SIGN(strcmp, t->a, t->b);
	VALUE(strcspn, t->a, t->b);
	VALUE(strlen, t->a);
	SIGN(strncasecmp, t->a, t->b, t->n);
	SIGN(strncmp, t->a, t->b, t->n);
	VALUE(strnlen, t->a, t->n);
	PLACE(strpbrk, t->a, t->b);
	PLACE(strrchr, t->a, t->c);
	VALUE(strspn, t->a, t->b);
	PLACE(strstr, t->a, t->b);
}

static void note_copy(struct calls *t, const char *name, char *copy)
{
	if (copy)
		strcpy(t->to, copy);
	note(t, name, !copy);
	free(copy);
}

static void call_writers(struct calls *t)
{
	char *rest = t->to, *token, tail[sizeof(t->b)];

	/* gcc cannot tell that two strings in one struct do not overlap. */
	memcpy(tail, t->b, sizeof(tail));
	PLACE(memcpy, t->to, t->b, t->n);
	PLACE(memmove, t->to + 8, t->to + below(t, 16), t->n);
	PLACE(memset, t->to, t->c, t->n);
	PLACE(strcat, t->to, tail);
	PLACE(strcpy, t->to, t->b);
	PLACE(strncat, t->to, tail, t->n);
	PLACE(strncpy, t->to, t->b, t->n);
	token = strsep(&rest, t->b);
	note(t, "strsep", place(t, token) * 1000 + place(t, rest));
	note_copy(t, "strdup", strdup(t->b));
	note_copy(t, "strndup", strndup(t->b, t->n));
	note_copy(t, "strerror", strdup(strerror(t->n % ERANGE)));
}

static int compare_threes(const void *a, const void *b)
{
	return memcmp(a, b, 3);
}

/* Of equal items, bsearch() may find any. */
static void call_sorters(struct calls *t)
{
	const char *found;

	qsort(t->to, t->n / 3, 3, compare_threes);
	note(t, "qsort", 0);
	qsort(t->to, t->n / 3, 3, compare_threes);
	found = bsearch(t->b, t->to, t->n / 3, 3, compare_threes);
	note(t, "bsearch", found ? compare_threes(found, t->b) : 2);
}

/* The native tests go deeper into these. Here they run on the kernel's own types. */
static void call_converters(struct calls *t)
{
	int number = (int)below(t, 9) - 4, fields;

	VALUE(abs, number);
	VALUE(snprintf, t->to, t->n, "%#x|%.0d|%jd|%hhu|%-5.3s|%" PRIxMAX, number, number,
	      (intmax_t)number * t->random, (unsigned char)t->c, t->b, UINTMAX_C(1) << t->n);
	VALUE(sprintf, t->to, "%#.*o", number, (unsigned int)t->n);
	fields = sscanf(t->a, "%3d%9[^7]%c", &number, t->to, t->to + 10);
	note(t, "sscanf", fields * 10000 + number);
	VALUE(strtoll, t->a, NULL, 2 + t->n % 35);
	VALUE(strtoull, t->a, NULL, 2 + t->n % 35);
}

/* If there are more calls than digests, or fewer, the last digest has no name. */
void shim_calls_run(struct shim_digest digests[SHIM_CALLS])
{
	struct calls t = { .end = digests + SHIM_CALLS, .random = SHIM_CALLS_SEED };

	memset(digests, 0, SHIM_CALLS * sizeof(*digests));
	for (int round = 0; round < ROUNDS; round++) {
		t.next = digests;
		choose_inputs(&t);
		reset_output(&t);
		call_ctype(&t, round % 257 + EOF);
		call_readers(&t);
		call_writers(&t);
		call_sorters(&t);
		call_converters(&t);
	}
}
