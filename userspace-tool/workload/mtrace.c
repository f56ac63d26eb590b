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

bool mtrace_recognises(const char *line)
{
	return starts_with_sign(line, "@=" SIGNS);
}

/* A caller is "@ FILE:(SYMBOL+OFFSET)[ADDRESS]", and the file's name may hold anything. */
static char *skip_caller(char *line)
{
	char *rest = line + 1;

	for (char *end = strchr(line, ']'); end; end = strchr(end + 1, ']'))
		if (starts_with_sign(end + 1, SIGNS))
			return end + 1;
	next_word(&rest);
	return rest;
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

bool mtrace_parse(struct mtrace *mtrace, char *line, struct op *op, struct problem *problem)
{
	char *rest = line + strspn(line, " \t");
	bool has_caller = *rest == '@';
	const char *sign;

	if (has_caller)
		rest = skip_caller(rest);
	*strchrnul(rest, '#') = '\0';
	sign = next_word(&rest);
	if (!sign)
		return !has_caller || refuse(problem, "no call follows the caller");
	if (*sign == '=')
		return true;
	if (sign[1] || !strchr(SIGNS, *sign))
		return refuse(problem, "unexpected '%.40s'; an mtrace call starts with one of %s",
			      sign, SIGNS);
	return parse_call(mtrace, *sign, rest, op, problem);
}
