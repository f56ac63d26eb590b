/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts a file into lines, in constant memory. */
#ifndef PTPOOLCTL_READER_H
#define PTPOOLCTL_READER_H

#include <stddef.h>
#include <sys/types.h>

#include "message.h"

#define LINE_MAX_BYTES 16384

enum read_result {
	READ_OK,
	READ_END,
	READ_REFUSED,
};

struct reader {
	/* Returns the bytes that it got: 0 at the end, and -1 with @problem set. */
	ssize_t (*read)(void *source, char *buffer, size_t size, struct problem *problem);
	void *source;
	unsigned long line; /* the number of the last line returned or refused */
	bool unterminated; /* the last line returned had no line break */
	bool at_end;
	bool after_cr;
	size_t start, end;
	size_t whole_lines_end;
	char buffer[4 * LINE_MAX_BYTES + 1];
};

/* The read function for a source that points to a file descriptor. */
ssize_t reader_read_fd(void *fd, char *buffer, size_t size, struct problem *problem);

/* @line lasts until the next call. Nothing more can be read after a refusal. */
enum read_result reader_next(struct reader *reader, char **line, struct problem *problem);
/* Whether the next call may have to wait for whoever writes the input. */
bool reader_may_wait(const struct reader *reader);

#endif
