// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "mtrace.h"
#include "support/text.h"

#define SIGNS "+-<>!"

static bool starts_with_sign(const char *text, const char *signs)
{
	text += strspn(text, " \t");
	return *text && strchr(signs, *text) && g_ascii_isspace(text[1]);
}

/* Returns what follows the first "[0xADDRESS]" that a sign follows, or NULL. */
static char *find_call(const char *text)
{
	for (char *end = strchr(text, '['); end; end = strchr(end, '[')) {
		end++;
		if (g_ascii_strncasecmp(end, "0x", 2))
			continue;
		for (end += 2; g_ascii_isxdigit(*end);)
			end++;
		if (*end == ']' && starts_with_sign(end + 1, SIGNS))
			return end + 1;
	}
	return NULL;
}

static bool is_comment(const char *line)
{
	return line[strspn(line, " \t")] == '#';
}

bool mtrace_recognises(const char *line)
{
	const char *call = find_call(line);

	return starts_with_sign(line, "@=" SIGNS) || (call && !memchr(line, '#', call - line));
}

/* Whether a new line starts inside the address of a caller, as in "@ app:[0x11@ app:[0x1189]". */
static bool has_second_caller(const char *line)
{
	for (const char *end = strstr(line, "[0x"); end; end = strstr(end, "[0x")) {
		end += strlen("[0x");
		end += strspn(end, "0123456789abcdef] " SIGNS);
		if (*end == '@')
			return true;
	}
	return false;
}

/*
 * A caller is "@ FILE:(SYMBOL+OFFSET)[ADDRESS]", and the file's name may hold anything.
 * Old logs have no '@'. Returns the call that follows, or NULL.
 */
static char *skip_caller(struct mtrace *mtrace, char *line, struct problem *problem)
{
	char *call = find_call(line);

	if (*line != '@' && call && mtrace->has_at_signs) {
		refuse(problem, "the start of this mtrace line is missing");
		return NULL;
	}
	if (*line != '@')
		return call ?: line;

	mtrace->has_at_signs = true;
	if (has_second_caller(line)) {
		refuse(problem, "two mtrace lines have run together");
		return NULL;
	}
	if (!call) {
		call = line + 1;
		next_word(&call);
	}
	if (starts_with_sign(call, SIGNS))
		return call;
	refuse(problem, "no call follows the caller");
	return NULL;
}

static bool take_hex(char **rest, const char *what, uint64_t *value, struct problem *problem)
{
	const char *word = next_word(rest);

	*value = 0;
	if (!word)
		return refuse(problem, "the %s is missing from this mtrace line", what);
	if (!g_ascii_strcasecmp(word, "(nil)"))
		return true;
	/* Without 0x, only 0 is the same number in either base. */
	if (parse_number(word, value) && (!*value || g_ascii_tolower(word[1]) == 'x'))
		return true;
	return refuse(problem, "the %s '%.40s' is not a hex number such as 0x40", what, word);
}

static void name_block(char *id, uint64_t address)
{
	snprintf(id, ADDRESS_TEXT_BYTES, "%#" PRIx64, address);
}

static bool parse_call(struct mtrace *mtrace, char sign, char *rest, struct op *op,
		       struct problem *problem)
{
	uint64_t address;
	const char *word;

	if (!take_hex(&rest, "address", &address, problem))
		return false;
	if (strchr("+>!", sign) && !take_hex(&rest, "size", &op->size, problem))
		return false;
	word = next_word(&rest);
	if (word)
		return refuse(problem, "unexpected '%.40s' in this mtrace line", word);
	if (mtrace->in_realloc && sign != '>')
		return refuse(problem, "a '>' line must follow the '<' line of a realloc");
	if (!mtrace->in_realloc && sign == '>')
		return refuse(problem, "a '<' line must come before the '>' line of a realloc");

	mtrace->in_realloc = sign == '<';
	name_block(sign == '<' ? mtrace->old_id : mtrace->id, address);
	/* A call that failed changed nothing. */
	if (!address || sign == '!' || sign == '<')
		return true;

	op->logged = true;
	op->id = mtrace->id;
	if (sign == '>') {
		op->verb = VERB_REALLOC;
		op->old_id = mtrace->old_id;
	} else {
		op->verb = sign == '+' ? VERB_ALLOC : VERB_FREE;
	}
	return true;
}

static bool parse_line(struct mtrace *mtrace, char *line, struct op *op, struct problem *problem)
{
	char *rest = line + strspn(line, " \t");
	const char *sign;

	if (is_comment(line))
		return true;
	if (!starts_with_sign(rest, SIGNS))
		rest = skip_caller(mtrace, rest, problem);
	if (!rest)
		return false;
	*strchrnul(rest, '#') = '\0';
	sign = next_word(&rest);
	if (!sign || *sign == '=')
		return true;
	if (sign[1] || !strchr(SIGNS, *sign))
		return refuse(problem, "unexpected '%.40s' where an mtrace call has one of %s",
			      sign, SIGNS);
	return parse_call(mtrace, *sign, rest, op, problem);
}

bool mtrace_parse(struct mtrace *mtrace, char *line, struct op *op, struct problem *problem)
{
	if (parse_line(mtrace, line, op, problem))
		return true;
	mtrace->in_realloc = false;
	return false;
}
