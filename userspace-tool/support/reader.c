// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "reader.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Every line is asked, and its first byte nearly always answers. */
static bool starts_with(const char *line, const char *prefix)
{
	return *line == *prefix && g_str_has_prefix(line, prefix);
}

ssize_t reader_read_fd(void *fd, char *buffer, size_t size, struct problem *problem)
{
	ssize_t got = read(*(const int *)fd, buffer, size);

	if (got < 0)
		refuse(problem, "cannot read: %s", strerror(errno));
	return got;
}

static bool fill(struct reader *reader, struct problem *problem)
{
	ssize_t got;

	reader->end -= reader->start;
	memmove(reader->buffer, reader->buffer + reader->start, reader->end);
	reader->start = 0;

	got = reader->read(reader->source, reader->buffer + reader->end,
			   sizeof(reader->buffer) - 1 - reader->end, problem);
	if (got < 0)
		return false;
	reader->at_end = !got;
	reader->end += got;
	reader->buffer[reader->end] = '\0';

	reader->whole_lines_end = reader->end;
	while (reader->whole_lines_end &&
	       !strchr("\r\n", reader->buffer[reader->whole_lines_end - 1]))
		reader->whole_lines_end--;
	return true;
}

/* Lines end in LF, CRLF or CR. This also stops at a NUL, and one follows the buffered bytes. */
static size_t line_length(const struct reader *reader)
{
	return strcspn(reader->buffer + reader->start, "\r\n");
}

static bool is_text(const char *line, size_t length, size_t available, struct problem *problem)
{
	if (starts_with(line, "\xff\xfe") || starts_with(line, "\xfe\xff"))
		return refuse(problem, "the file is in UTF-16 or UTF-32; save it as UTF-8");
	if (length < available && !line[length])
		return refuse(problem, "NUL byte: the file is binary or UTF-16, not UTF-8 text");
	if (length > LINE_MAX_BYTES)
		return refuse(problem, "the line is longer than the limit of %d bytes",
			      LINE_MAX_BYTES);
	return true;
}

enum read_result reader_next(struct reader *reader, char **line, struct problem *problem)
{
	size_t length, available;

	problem->line = ++reader->line;
	for (;;) {
		if (reader->after_cr && reader->start < reader->end) {
			reader->start += reader->buffer[reader->start] == '\n';
			reader->after_cr = false;
		}
		*line = reader->buffer + reader->start;
		length = line_length(reader);
		available = reader->end - reader->start;
		if (!is_text(*line, length, available, problem))
			return READ_REFUSED;
		if (length < available || reader->at_end)
			break;
		if (!fill(reader, problem))
			return READ_REFUSED;
	}
	if (!available) {
		problem->line = --reader->line;
		return READ_END;
	}

	reader->unterminated = length == available;
	reader->after_cr = (*line)[length] == '\r';
	reader->start += MIN(length + 1, available);
	(*line)[length] = '\0';
	/* On any line, as files get concatenated. */
	if (starts_with(*line, BYTE_ORDER_MARK))
		*line += strlen(BYTE_ORDER_MARK);
	return READ_OK;
}

bool reader_may_wait(const struct reader *reader)
{
	size_t start = reader->start + (reader->after_cr && reader->buffer[reader->start] == '\n');

	return start >= reader->whole_lines_end;
}
