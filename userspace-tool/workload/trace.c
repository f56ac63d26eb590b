// SPDX-License-Identifier: GPL-2.0
/*
 * The tools differ in what comes before the event's name, and in how they show a call site:
 *
 *   sh-150 [001] ..... 65.668072: kmalloc: call_site=rx+0x35/0x97 [drv] ptr=00000000b5bbedeb ...
 *   sh   150 [001]  65.668072: kmem:kmalloc: (rx+0x35) call_site=ffffffffc0a01035 ptr=0xffff...
 */
#include <string.h>

#include "support/text.h"
#include "trace.h"

/* Before any comment: a time and an event's name, our own events without a time, or a heading. */
#define TRACE_LINE                                                   \
	"^[^#]*\\s\\d+(\\.\\d+)?:\\s+[\\w:]+:(\\s|$)|"               \
	"^([^#]*\\s)?(kmem:)?(kmalloc|kfree):\\s[^#]*\\bcall_site=|" \
	"^CPU:\\d+ \\[LOST |^cpus=\\d+\\s*$"

static bool is_comment(const char *line)
{
	return line[strspn(line, " \t")] == '#';
}

bool trace_recognises(const char *line)
{
	return !is_comment(line) && strpbrk(line, ":=") &&
	       g_regex_match_simple(TRACE_LINE, line, G_REGEX_RAW, 0);
}

uint64_t trace_lost_events(const char *line)
{
	static const char header[] = "# entries-in-buffer/entries-written:";
	static const char lost[] = " [LOST ";
	const char *count = g_str_has_prefix(line, "CPU:") ? strstr(line, lost) : NULL;
	uint64_t kept, written;
	char *end;

	/* The kernel leaves the number out if it does not know it. */
	if (count)
		return g_ascii_strtoull(count + strlen(lost), NULL, 10) ?: 1;
	if (!g_str_has_prefix(line, header))
		return 0;
	kept = g_ascii_strtoull(line + strlen(header), &end, 10);
	written = *end == '/' ? g_ascii_strtoull(end + 1, NULL, 10) : 0;
	return written - MIN(written, kept);
}

static const char *after_prefix(const char *word, const char *prefix)
{
	return g_str_has_prefix(word, prefix) ? word + strlen(prefix) : NULL;
}

static enum verb event_verb(const char *word)
{
	word = after_prefix(word, "kmem:") ?: word;
	if (!strcmp(word, "kmalloc:") || !strcmp(word, "kmalloc_node:"))
		return VERB_ALLOC;
	return strcmp(word, "kfree:") ? VERB_NONE : VERB_FREE;
}

/* "[001]". A task's name may look like that too, but the CPU comes after it. */
static void take_cpu(const char *word, unsigned int *cpu)
{
	uint64_t number;
	char *end;

	if (*word != '[' || !g_ascii_isdigit(word[1]))
		return;
	number = g_ascii_strtoull(word + 1, &end, 10);
	if (!strcmp(end, "]") && number <= CPU_MAX)
		*cpu = number;
}

/* Returns the value of the next field with this key, and passes over what comes before it. */
static const char *need_field(char **rest, const char *key, struct problem *problem)
{
	for (const char *word = next_word(rest); word; word = next_word(rest))
		if (g_str_has_prefix(word, key))
			return word + strlen(key);
	refuse(problem, "this trace event has no '%s'", key);
	return NULL;
}

static bool take_address(char **rest, uint64_t *address, struct problem *problem)
{
	const char *text = need_field(rest, "ptr=", problem);

	if (!text)
		return false;
	if (!strcmp(text, "(nil)") || !strcmp(text, "(null)"))
		return true;
	if (strstr(text, "ptrval"))
		return refuse(
			problem,
			"the kernel hid the address, as it does just after boot; trace again later");
	return g_ascii_string_to_unsigned(after_prefix(text, "0x") ?: text, 16, 0, UINT64_MAX,
					  address, NULL) ||
	       refuse(problem, "the address '%.40s' is not a hex number", text);
}

static bool take_bytes(char **rest, const char *key, uint64_t *bytes, struct problem *problem)
{
	const char *text = need_field(rest, key, problem);

	return text && (parse_number(text, bytes) ||
			refuse(problem, "'%s%.40s' is not a number", key, text));
}

/* Of the flags' names, only those that hold one of the two bits which matter. */
static uint64_t gfp_bits(const char *name)
{
	static const char *const sleeping[] = {
		"GFP_KERNEL",
		"GFP_KERNEL_ACCOUNT",
		"GFP_NOFS",
		"GFP_NOIO",
		"GFP_USER",
		"GFP_HIGHUSER",
		"GFP_HIGHUSER_MOVABLE",
		"GFP_TRANSHUGE",
		"__GFP_RECLAIM",
		"__GFP_DIRECT_RECLAIM",
		NULL,
	};
	uint64_t bits;

	if (parse_number(name, &bits))
		return bits;
	if (g_strv_contains(sleeping, name))
		return KMEM_GFP_DIRECT_RECLAIM;
	return strcmp(name, "__GFP_IO") ? 0 : KMEM_GFP_IO;
}

static bool take_gfp(char **rest, uint64_t *gfp, struct problem *problem)
{
	const char *text = need_field(rest, "gfp_flags=", problem);
	char **names;

	if (!text)
		return false;
	/* No flags at all are shown as "none". */
	if (!*text)
		return refuse(
			problem,
			"the flags are missing, as on Linux 6.1 if options/hash-ptr is 0; trace again with 1");
	names = g_strsplit(text, "|", 0);
	for (char **name = names; *name; name++)
		*gfp |= gfp_bits(*name);
	g_strfreev(names);
	return true;
}

static bool parse_fields(char *rest, struct kmem_event *event, struct problem *problem)
{
	g_autofree char *site = g_strndup(rest, (strstr(rest, "ptr=") ?: rest) - rest);

	event->site = g_str_hash(site);
	if (event->verb == VERB_FREE && strstr(site, "krealloc"))
		event->caller = CALLER_KREALLOC;
	if (!take_address(&rest, &event->address, problem))
		return false;
	if (event->verb == VERB_FREE)
		return true;
	if (!take_bytes(&rest, "bytes_req=", &event->size, problem) ||
	    !take_bytes(&rest, "bytes_alloc=", &event->kmalloc_bytes, problem) ||
	    !take_gfp(&rest, &event->gfp, problem))
		return false;
	if (event->address &&
	    (event->kmalloc_bytes < event->size || event->kmalloc_bytes > KMALLOC_BYTES_MAX))
		return refuse(problem, "bytes_alloc is not from bytes_req to %s",
			      size_exact(KMALLOC_BYTES_MAX).text);
	return true;
}

bool trace_parse(char *line, struct kmem_event *event, struct problem *problem)
{
	if (is_comment(line))
		return true;
	for (const char *word = next_word(&line); word; word = next_word(&line)) {
		event->verb = event_verb(word);
		if (event->verb != VERB_NONE)
			return parse_fields(line, event, problem);
		take_cpu(word, &event->cpu);
	}
	return true;
}
