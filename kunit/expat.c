// SPDX-License-Identifier: GPL-2.0
/* Debian's expat, built unchanged against the shim. */
#include "public.h"

#ifdef HAVE_EXPAT

#include "expat_config.h"

#include <expat.h>

#define ITEMS 40
#define PIECE 700

static const char head[] = "<?xml version='1.0' encoding='ISO-8859-1'?>\n"
			   "<!DOCTYPE list [<!ATTLIST item unit CDATA 'kg'>]>\n"
			   "<list xmlns:p='urn:pool'><!-- a comment -->"
			   "<p:name p:lang='fr'>caf\xe9 &amp; <![CDATA[<th\xe9>]]></p:name>";

/* What expat must report for the head, in the notation of the handlers below. */
static const char head_events[] = "(list(urn:pool|name urn:pool|lang=frcaf\xc3\xa9 & <th\xc3\xa9>)";

struct text {
	size_t length;
	char bytes[SZ_4K];
};

struct parse {
	struct text document, wanted, events;
};

static __printf(2, 3) void append(struct text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text->length += vscnprintf(text->bytes + text->length, sizeof(text->bytes) - text->length,
				   format, args);
	va_end(args);
}

static void on_start(void *events, const char *name, const char **attributes)
{
	append(events, "(%s", name);
	for (; *attributes; attributes += 2)
		append(events, " %s=%s", attributes[0], attributes[1]);
}

static void on_text(void *events, const char *text, int length)
{
	append(events, "%.*s", length, text);
}

static void on_end(void *events, const char *name)
{
	append(events, ")");
}

/* The items nest and each has a new attribute, so that expat's stack and tables grow. */
static struct parse *prepare(struct kunit *test, unsigned int flags)
{
	struct parse *parse = kunit_kzalloc(test, sizeof(*parse), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, parse);
	ptpool_kunit_shim_pool = pool_create(test, .flags = flags);
	append(&parse->document, "%s", head);
	append(&parse->wanted, "%s", head_events);
	for (int i = 0; i < ITEMS; i++) {
		append(&parse->document, "<item key%d='&#65;%d'>", i, i);
		append(&parse->wanted, "(item key%d=A%d unit=kg", i, i);
	}
	for (int i = 0; i <= ITEMS; i++) {
		append(&parse->document, "</%s>", i < ITEMS ? "item" : "list");
		append(&parse->wanted, ")");
	}
	return parse;
}

static enum XML_Error run(struct parse *parse)
{
	XML_Parser parser = XML_ParserCreateNS(NULL, '|');
	size_t length = parse->document.length;
	enum XML_Error error = XML_ERROR_NONE;

	if (!parser)
		return XML_ERROR_NO_MEMORY;
	memset(&parse->events, 0, sizeof(parse->events));
	XML_SetUserData(parser, &parse->events);
	XML_SetElementHandler(parser, on_start, on_end);
	XML_SetCharacterDataHandler(parser, on_text);
	for (size_t at = 0; at < length && !error; at += PIECE)
		if (XML_Parse(parser, parse->document.bytes + at, min_t(size_t, PIECE, length - at),
			      at + PIECE >= length) != XML_STATUS_OK)
			error = XML_GetErrorCode(parser);
	XML_ParserFree(parser);
	return error;
}

static void expect_wanted_events(struct kunit *test, const struct parse *parse)
{
	KUNIT_EXPECT_STREQ(test, &parse->events.bytes[0], &parse->wanted.bytes[0]);
}

static void a_document_is_parsed(struct kunit *test)
{
	kunit_info(test, "%s\n", XML_ExpatVersion());
	for (unsigned int i = 0; i < ARRAY_SIZE(pool_kinds); i++) {
		struct parse *parse = prepare(test, pool_kinds[i]);

		KUNIT_EXPECT_EQ(test, run(parse), XML_ERROR_NONE);
		expect_wanted_events(test, parse);

		parse->document.bytes[parse->document.length - 2] = 'p';
		KUNIT_EXPECT_EQ(test, run(parse), XML_ERROR_TAG_MISMATCH);
		KUNIT_EXPECT_GT(test, stats_of(ptpool_kunit_shim_pool).peak_mapped, 0);
		EXPECT_EMPTY(test, ptpool_kunit_shim_pool, 0);
	}
}

/* In a debugged pool every realloc that grows can fail, and a write after free shows. */
static void every_allocation_may_fail(struct kunit *test)
{
	struct parse *parse = prepare(test, PTPOOL_RED_ZONE | PTPOOL_POISON);
	struct ptpool *pool = ptpool_kunit_shim_pool;
	enum XML_Error error;
	unsigned int n = 0, unbound = 0;

	for (;;) {
		ptpool_fail_nth(pool, ++n);
		error = run(parse);
		KUNIT_ASSERT_EQ_MSG(test, stats_of(pool).in_use, 0, "allocation %u", n);
		if (stats_of(pool).failed_injected < n)
			break;
		/* If expat cannot store the prefix of an xmlns:p, it fails where p is used. */
		if (error == XML_ERROR_UNBOUND_PREFIX)
			unbound++;
		else
			KUNIT_EXPECT_EQ_MSG(test, error, XML_ERROR_NO_MEMORY, "allocation %u", n);
		cond_resched();
	}
	kunit_info(test, "%u allocations failed in turn\n", n - 1);
	KUNIT_EXPECT_LE(test, unbound, 2);
	KUNIT_EXPECT_GT(test, n, 2 * ITEMS);
	KUNIT_EXPECT_EQ(test, error, XML_ERROR_NONE);
	expect_wanted_events(test, parse);
	EXPECT_EMPTY(test, pool, 0);
}

#else

static void a_document_is_parsed(struct kunit *test)
{
	kunit_skip(test, "built without EXPAT_SOURCE");
}

#define every_allocation_may_fail a_document_is_parsed

#endif

static struct kunit_case cases[] = { KUNIT_CASE(a_document_is_parsed),
				     KUNIT_CASE(every_allocation_may_fail),
				     {} };

PUBLIC_SUITE("expat", .test_cases = cases);
