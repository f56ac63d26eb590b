// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "support/text.h"
#include "syntax.h"

/* A line whose verb is known. */
struct parser {
	char *rest;
	const struct verb_syntax *syntax;
	struct op *op;
	struct problem *problem;
};

struct verb_syntax {
	const char *name;
	enum verb verb;
	bool (*parse)(struct parser *parser);
	const char *usage;
};

static const char *const dump_names[] = {
	[DUMP_BINS] = "bins",	[DUMP_CHUNKS] = "chunks", [DUMP_ARENAS] = "arenas",
	[DUMP_STATS] = "stats", [DUMP_MAP] = "map",
};

static const char *need_word(struct parser *parser, const char *what)
{
	const char *word = next_word(&parser->rest);

	if (!word)
		refuse(parser->problem, "the %s is missing; write: %s", what,
		       parser->syntax->usage);
	return word;
}

static bool refuse_word(struct parser *parser, const char *word)
{
	return refuse(parser->problem, "unexpected '%.40s'; write: %s", word,
		      parser->syntax->usage);
}

static bool take_size(struct parser *parser, const char *what, const char *word, uint64_t *size)
{
	const char *cause = parse_size(word, size);

	return !cause || refuse(parser->problem, "the %s '%.40s' %s", what, word, cause);
}

static bool take_number(struct parser *parser, const char *what, const char *word, uint64_t max,
			uint64_t *number)
{
	if (parse_number(word, number) && *number <= max)
		return true;
	return refuse(parser->problem, "the %s '%.40s' is not a number from 0 to %" PRIu64, what,
		      word, max);
}

static bool take_id(struct parser *parser, const char *word)
{
	parser->op->id = word;
	if (strlen(word) > ID_MAX_BYTES)
		return refuse(parser->problem, "the ID is longer than the limit of %d bytes",
			      ID_MAX_BYTES);
	return true;
}

static bool parse_id(struct parser *parser)
{
	const char *word = need_word(parser, "ID");

	return word && take_id(parser, word);
}

static bool parse_relocate(struct parser *parser)
{
	const char *word = next_word(&parser->rest);

	return !word || take_id(parser, word);
}

static bool parse_free(struct parser *parser)
{
	const char *word;

	if (!parse_id(parser))
		return false;
	word = next_word(&parser->rest);
	parser->op->rcu = word;
	return !word || !g_ascii_strcasecmp(word, "rcu") || refuse_word(parser, word);
}

static bool parse_wait(struct parser *parser)
{
	const char *word = need_word(parser, "time");
	double seconds;

	if (!word)
		return false;
	if (!parse_seconds(word, &seconds) || seconds > WAIT_MAX_SECONDS)
		return refuse(parser->problem,
			      "the time '%.40s' is not a number of seconds above 0 and up to %d",
			      word, WAIT_MAX_SECONDS);
	parser->op->wait_ms = MAX(1, (unsigned int)((seconds * 2000 + 1) / 2));
	return true;
}

static bool parse_alignment(struct parser *parser, const char *word)
{
	uint64_t *align = &parser->op->align;

	if (!take_size(parser, "alignment", word, align))
		return false;
	if (!*align || (*align & (*align - 1)))
		return refuse(parser->problem, "the alignment '%.40s' is not a power of two", word);
	return true;
}

static bool parse_kmalloc_bytes(struct parser *parser, const char *word)
{
	struct op *op = parser->op;

	if (!take_size(parser, "size", word, &op->kmalloc_bytes))
		return false;
	if (op->kmalloc_bytes < op->size || op->kmalloc_bytes > KMALLOC_BYTES_MAX)
		return refuse(parser->problem, "kmalloc=%.40s is not from the request's size to %s",
			      word, size_exact(KMALLOC_BYTES_MAX).text);
	return true;
}

static bool parse_attribute(struct parser *parser, const char *word)
{
	static const char align[] = "align=", kmalloc[] = "kmalloc=";
	struct op *op = parser->op;
	uint64_t size;
	char one[8];

	if (!g_ascii_strcasecmp(word, "atomic")) {
		op->atomic = true;
		return true;
	}
	if (op->verb == VERB_ALLOC && !op->align &&
	    !g_ascii_strncasecmp(word, align, strlen(align)))
		return parse_alignment(parser, word + strlen(align));
	if (!op->kmalloc_bytes && !g_ascii_strncasecmp(word, kmalloc, strlen(kmalloc)))
		return parse_kmalloc_bytes(parser, word + strlen(kmalloc));

	g_snprintf(one, sizeof(one), "1%s", word);
	if (g_ascii_isalpha(*word) && !parse_size(one, &size))
		return refuse(parser->problem, "write the unit '%s' right after its number", word);
	return refuse_word(parser, word);
}

static bool parse_size_and_attributes(struct parser *parser)
{
	const char *word = need_word(parser, "size");

	if (!word || !take_size(parser, "size", word, &parser->op->size))
		return false;
	for (word = next_word(&parser->rest); word; word = next_word(&parser->rest))
		if (!parse_attribute(parser, word))
			return false;
	return true;
}

static bool parse_request(struct parser *parser)
{
	return parse_id(parser) && parse_size_and_attributes(parser);
}

static bool parse_access(struct parser *parser)
{
	const char *word;
	uint64_t byte;

	if (!parse_id(parser))
		return false;
	word = next_word(&parser->rest);
	if (!word)
		return true;
	if (!take_number(parser, "byte", word, UINT8_MAX, &byte))
		return false;
	parser->op->byte = byte;
	parser->op->has_byte = true;
	return true;
}

static bool parse_cpu(struct parser *parser)
{
	const char *word = need_word(parser, "CPU");
	uint64_t cpu;

	if (!word || !take_number(parser, "CPU", word, CPU_MAX, &cpu))
		return false;
	parser->op->cpu = cpu;
	return true;
}

static bool find_dump(const char *word, enum dump_kind *kind)
{
	for (size_t i = 0; i < G_N_ELEMENTS(dump_names); i++) {
		if (!g_ascii_strcasecmp(word, dump_names[i])) {
			*kind = i;
			return true;
		}
	}
	return false;
}

static bool parse_dump(struct parser *parser)
{
	const char *word = next_word(&parser->rest);

	return !word || find_dump(word, &parser->op->dump) || refuse_word(parser, word);
}

static bool parse_format(struct parser *parser)
{
	const char *word = need_word(parser, "number");
	uint64_t format;

	if (!word || !take_number(parser, "format", word, UINT32_MAX, &format))
		return false;
	if (format > WORKLOAD_FORMAT)
		return refuse(parser->problem,
			      "format %" PRIu64
			      " needs a newer ptpoolctl; this one reads format %d",
			      format, WORKLOAD_FORMAT);
	return true;
}

static const struct verb_syntax verbs[] = {
	{ "alloc", VERB_ALLOC, parse_request, "alloc ID SIZE [align=N] [atomic]" },
	{ "free", VERB_FREE, parse_free, "free ID [rcu]" },
	{ "realloc", VERB_REALLOC, parse_request, "realloc ID SIZE [atomic]" },
	{ "cpu", VERB_CPU, parse_cpu, "cpu N" },
	{ "write", VERB_WRITE, parse_access, "write ID [BYTE]" },
	{ "verify", VERB_VERIFY, parse_access, "verify ID [BYTE]" },
	{ "trim", VERB_TRIM, NULL, "trim" },
	{ "wait", VERB_WAIT, parse_wait, "wait SECONDS" },
	{ "reset", VERB_RESET, NULL, "reset" },
	{ "relocate", VERB_RELOCATE, parse_relocate, "relocate [ID]" },
	{ "check", VERB_CHECK, NULL, "check" },
	{ "dump", VERB_DUMP, parse_dump, "dump [bins|chunks|arenas|stats|map]" },
	{ "format", VERB_NONE, parse_format, "format N" },
};

const char *verb_name(enum verb verb)
{
	for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
		if (verbs[i].verb == verb)
			return verbs[i].name;
	return "";
}

static bool refuse_verb(const char *word, struct problem *problem)
{
	bool is_text = g_utf8_validate(word, -1, NULL);

	for (const char *c = word; *c; c++)
		is_text &= !g_ascii_iscntrl(*c);
	if (strchr(word, '\033'))
		return refuse(problem, "'%.20s' has a terminal's colour codes; remove them", word);
	if (!is_text)
		return refuse(problem, "'%.20s' is not UTF-8 text; is the file binary?", word);
	if (strpbrk(word, ",;"))
		return refuse(problem, "unknown verb '%.40s'; put spaces between the words", word);
	return refuse(
		problem,
		"unknown verb '%.40s'; use alloc, realloc, free, write, verify, cpu, wait, trim, relocate, reset, check or dump",
		word);
}

/* A line such as "## text", but not a rule made of hashes. */
static bool parse_remark(char *line, struct op *op)
{
	if (line[1] != '#' || (line[2] && !g_ascii_isspace(line[2])))
		return false;
	op->verb = VERB_REMARK;
	op->remark = g_strstrip(line + 2);
	return true;
}

/* "alloc 8000 atomic". Any other text is a plain comment. */
static void parse_failure(char *text, struct op *op)
{
	struct op request = { .verb = VERB_ALLOC, .line = op->line };
	const char *verb = next_word(&text) ?: "";
	struct problem ignored;
	struct parser parser = { text, &verbs[0], &request, &ignored };

	if ((!strcmp(verb, "alloc") || !strcmp(verb, "realloc")) &&
	    parse_size_and_attributes(&parser)) {
		*op = request;
		op->verb = VERB_FAILED;
	}
}

/* Whether the next words are those of @words. The last may go on, as with a comma. */
static bool take_words(char **rest, const char *words)
{
	g_autofree char *copy = g_strdup(words);
	char *wanted = copy;

	for (const char *word = next_word(&wanted); word; word = next_word(&wanted))
		if (!g_str_has_prefix(next_word(rest) ?: "", word))
			return false;
	return true;
}

static void parse_comment(char *line, struct op *op)
{
	char *rest = line + 1;
	const char *word = next_word(&rest) ?: "";
	uint64_t bytes;

	if (!strcmp(word, NOTE_FAILED)) {
		parse_failure(rest, op);
	} else if (parse_number(word, &bytes) && take_words(&rest, NOTE_IN_USE_BEFORE)) {
		op->verb = VERB_IN_USE_BEFORE;
		op->size = bytes;
	}
}

bool syntax_parse(char *line, struct op *op, struct problem *problem)
{
	struct parser parser = { .rest = line, .op = op, .problem = problem };
	const char *word;
	char initial;

	while (g_ascii_isspace(*line))
		line++;
	if (*line == '#') {
		if (!parse_remark(line, op))
			parse_comment(line, op);
		return true;
	}
	*strchrnul(line, '#') = '\0';
	word = next_word(&parser.rest);
	if (!word)
		return true;

	initial = g_ascii_tolower(*word);
	for (size_t i = 0; i < G_N_ELEMENTS(verbs) && !parser.syntax; i++)
		if (initial == verbs[i].name[0] && !g_ascii_strcasecmp(word, verbs[i].name))
			parser.syntax = &verbs[i];
	if (!parser.syntax)
		return refuse_verb(word, problem);

	op->verb = parser.syntax->verb;
	if (parser.syntax->parse && !parser.syntax->parse(&parser))
		return false;
	word = next_word(&parser.rest);
	return !word || refuse_word(&parser, word);
}
