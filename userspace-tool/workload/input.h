/* SPDX-License-Identifier: GPL-2.0 */
/* The bytes of a workload file, decompressed if their content says so. */
#ifndef PTPOOLCTL_INPUT_H
#define PTPOOLCTL_INPUT_H

#include <stdint.h>
#include <sys/types.h>

#include "unpack.h"

struct input {
	int fd;
	off_t start;
	uint64_t size; /* of the file; 0 if it is not known */
	uint64_t bytes_read; /* from the file */
	int copy; /* a temporary file with what a pipe has given, or -1 */
	int copy_error;
	bool at_end;
	bool detected; /* the first bytes have been read, and @compression is set */
	const struct compression *compression; /* NULL for plain text */
	struct unpacker *unpacker;
	struct span unread; /* in @buffer */
	char buffer[65536];
};

void input_init(struct input *input, int fd);
void input_end(struct input *input);
/* Call this before reading if input_rewind() is to work on a pipe too. */
void input_keep(struct input *input);
bool input_rewind(struct input *input, struct problem *problem);
/* The read function of a struct reader. */
ssize_t input_read(void *source, char *buffer, size_t size, struct problem *problem);

#endif
