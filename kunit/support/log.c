// SPDX-License-Identifier: GPL-2.0
#include "log.h"

/* Pass over all that has been logged so far. */
void log_skip(struct rig *rig)
{
	kmsg_dump_rewind(&rig->log);
	rig->log.cur_seq = rig->log.next_seq;
}

/* Return: the pool's next line without "ptpool: NAME: ", or NULL. The pool may be gone. */
const char *log_next(struct rig *rig)
{
	char prefix[PTPOOL_NAME_MAX + 16];
	size_t length;

	snprintf(prefix, sizeof(prefix),
		 "ptpool: %s: ", rig->pool ? inside_name(rig->pool) : "kunit");
	while (kmsg_dump_get_line(&rig->log, false, rig->line, sizeof(rig->line) - 1, &length)) {
		char *start;

		rig->line[length] = '\0';
		start = strstr(rig->line, prefix);
		if (start)
			return strim(start + strlen(prefix));
	}
	return NULL;
}

/* Wait until there is a next line, as for one that the worker prints. */
void log_await(struct rig *rig)
{
	struct kmsg_dump_iter start = rig->log;

	EXPECT_EVENTUALLY(rig->test, log_next(rig));
	rig->log = start;
}

unsigned int log_count(struct rig *rig)
{
	unsigned int count = 0;

	while (log_next(rig))
		count++;
	return count;
}

/* The next line is exactly as given, and then names a place in @function unless that is NULL. */
void log_expect(struct rig *rig, const void *function, const char *format, ...)
{
	const char *line = log_next(rig) ?: "(no line)";
	char wanted[256], *offset;
	va_list args;
	int length;

	va_start(args, format);
	length = vscnprintf(wanted, sizeof(wanted), format, args);
	va_end(args);

	if (function) {
		/* "name+0x12/0x34", with " [module]" or built in, loses its numbers to match %ps. */
		offset = strrchr(line, '+');
		if (offset && strchr(offset, '/')) {
			const char *module = strchrnul(offset, ' ');

			memmove(offset, module, strlen(module) + 1);
		}
		snprintf(wanted + length, sizeof(wanted) - length, " %ps", function);
	}
	KUNIT_EXPECT_STREQ(rig->test, line, (const char *)wanted);
}

void log_expect_end(struct rig *rig)
{
	KUNIT_EXPECT_STREQ(rig->test, log_next(rig) ?: "(no line)", "(no line)");
}
