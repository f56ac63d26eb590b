/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts a file into lines, in constant memory. */
#ifndef PTPOOLCTL_READER_H
#define PTPOOLCTL_READER_H

#include <stddef.h>
#include <stdint.h>

#include "support/message.h"

#define LINE_MAX_BYTES 16384

enum read_result {
	READ_OK,
	READ_END,
	READ_REFUSED,
};

struct reader {
	int fd;
	unsigned long line; /* the number of the last line returned or refused */
	uint64_t bytes_read;
	bool unterminated; /* the last line returned had no line break */
	bool at_end;
	bool after_cr;
	size_t start, end;
	size_t whole_lines_end;
	char buffer[4 * LINE_MAX_BYTES + 1];
};

/* @line lasts until the next call. Nothing more can be read after a refusal. */
enum read_result reader_next(struct reader *reader, char **line, struct problem *problem);
/* Whether the next call may have to wait for whoever writes the input. */
bool reader_may_wait(const struct reader *reader);

#endif
