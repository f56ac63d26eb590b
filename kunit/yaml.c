// SPDX-License-Identifier: GPL-2.0
/* Debian's libyaml, built unchanged against the shim. */
#ifdef HAVE_YAML
/* It has a field named current, so it comes before the kernel's headers. */
#include <yaml.h>
#endif

#include "public.h"

#ifdef HAVE_YAML

#include <errno.h>

static const char document[] = "# a comment\n"
			       "pool: &first\n"
			       "  name: \"caf\\u00e9\"\n"
			       "  sizes: [16, 32]\n"
			       "again: *first\n"
			       "note: >\n"
			       "  two\n"
			       "  lines\n";

/* What libyaml writes for it. It numbers the anchor with sprintf(). */
static const char rewritten[] = "pool: &id001\n"
				"  name: \"caf\\xE9\"\n"
				"  sizes: [16, 32]\n"
				"again: *id001\n"
				"note: >\n"
				"  two lines\n";

/* These are too large for the kernel's stack. */
struct session {
	yaml_parser_t parser;
	yaml_emitter_t emitter;
	yaml_document_t tree;
	unsigned char output[256];
};

/* Load @text, or stdin if that is NULL. */
static yaml_error_type_t load(struct session *session, const char *text)
{
	yaml_error_type_t error;

	if (!yaml_parser_initialize(&session->parser))
		return YAML_MEMORY_ERROR;
	if (text)
		yaml_parser_set_input_string(&session->parser, (const u8 *)text, strlen(text));
	else
		yaml_parser_set_input_file(&session->parser, stdin);
	yaml_parser_load(&session->parser, &session->tree);
	error = session->parser.error;
	yaml_parser_delete(&session->parser);
	return error;
}

/* This also deletes the tree. */
static void dump(struct kunit *test, struct session *session)
{
	size_t written;

	KUNIT_ASSERT_TRUE(test, yaml_emitter_initialize(&session->emitter));
	yaml_emitter_set_output_string(&session->emitter, session->output,
				       sizeof(session->output) - 1, &written);
	KUNIT_EXPECT_TRUE(test, yaml_emitter_dump(&session->emitter, &session->tree));
	yaml_emitter_delete(&session->emitter);
}

static struct session *prepare(struct kunit *test, unsigned int flags)
{
	struct session *session = kunit_kzalloc(test, sizeof(*session), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, session);
	ptpool_kunit_shim_pool = pool_create(test, .flags = flags);
	return session;
}

static void a_document_is_parsed_and_written(struct kunit *test)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(pool_kinds); i++) {
		struct session *session = prepare(test, pool_kinds[i]);

		KUNIT_ASSERT_EQ(test, load(session, document), YAML_NO_ERROR);
		KUNIT_EXPECT_GT(test, stats_of(ptpool_kunit_shim_pool).in_use, 0);
		dump(test, session);
		KUNIT_EXPECT_STREQ(test, (const char *)session->output, &rewritten[0]);
		KUNIT_EXPECT_EQ(test, load(session, "sizes: [16, 32"), YAML_PARSER_ERROR);
		EXPECT_EMPTY(test, ptpool_kunit_shim_pool, 0);
	}
}

static void a_file_is_an_error_and_not_an_empty_document(struct kunit *test)
{
	errno = 0;
	KUNIT_EXPECT_EQ(test, load(prepare(test, 0), NULL), YAML_READER_ERROR);
	KUNIT_EXPECT_EQ(test, errno, EBADF);
	EXPECT_EMPTY(test, ptpool_kunit_shim_pool, 0);
}

#else

static void a_document_is_parsed_and_written(struct kunit *test)
{
	kunit_skip(test, "built without YAML_SOURCE");
}

#define a_file_is_an_error_and_not_an_empty_document a_document_is_parsed_and_written

#endif

static struct kunit_case cases[] = { KUNIT_CASE(a_document_is_parsed_and_written),
				     KUNIT_CASE(a_file_is_an_error_and_not_an_empty_document),
				     {} };

PUBLIC_SUITE("yaml", .test_cases = cases);
