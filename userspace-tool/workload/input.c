// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input.h"
#include "support/text.h"

/* The folder for temporary files is often in memory, and a pipe may have no end. */
#define COPY_MAX_BYTES (256U << 20)
/* A few hundred bytes of bzip2 can unpack to this much. */
#define UNPACKED_MAX_BYTES (1U << 30)

void input_init(struct input *input, int fd)
{
	struct stat status;
	bool is_file = !fstat(fd, &status) && S_ISREG(status.st_mode);

	*input = (struct input){ .fd = fd, .copy = -1 };
	input->start = is_file ? lseek(fd, 0, SEEK_CUR) : -1;
	input->size = is_file ? status.st_size : 0;
}

void input_end(struct input *input)
{
	g_clear_pointer(&input->unpacker, unpacker_free);
	if (input->copy >= 0)
		close(input->copy);
}

bool input_rewind(struct input *input, struct problem *problem)
{
	if (input->copy_error)
		return refuse(problem, "cannot keep a copy of the input in %s: %s", g_get_tmp_dir(),
			      strerror(input->copy_error));
	if (input->copy >= 0) {
		input->fd = input->copy;
		input->start = 0;
		input->size = input->size ?: input->bytes_read;
	}
	g_clear_pointer(&input->unpacker, unpacker_free);
	input->unread.left = 0;
	input->at_end = false;
	input->bytes_read = 0;
	if (lseek(input->fd, input->start, SEEK_SET) < 0)
		return refuse(problem, "cannot read the input again: %s", strerror(errno));
	return true;
}

/* A full disk costs only the second reading, so the copy is dropped and the first goes on. */
static void add_to_copy(struct input *input, const char *bytes, ssize_t size)
{
	bool fits = input->bytes_read + size <= COPY_MAX_BYTES;
	ssize_t written = fits ? write(input->copy, bytes, size) : 0;

	if (fits && written == size)
		return;
	input->copy_error = !fits ? EFBIG : written < 0 ? errno : ENOSPC;
	close(input->copy);
	input->copy = -1;
}

void input_keep(struct input *input)
{
	g_autofree char *path = g_build_filename(g_get_tmp_dir(), "ptpoolctl-XXXXXX", NULL);

	if (input->start >= 0 || input->copy >= 0 || input->copy_error)
		return;
	input->copy = mkostemp(path, O_CLOEXEC);
	if (input->copy < 0 || unlink(path))
		input->copy_error = errno;
	else
		add_to_copy(input, input->buffer, (ssize_t)input->unread.left);
}

/* Adds to the unread bytes, which must be none or start the buffer. */
static bool read_file(struct input *input, struct problem *problem)
{
	char *end = input->buffer + input->unread.left;
	ssize_t got = read(input->fd, end, sizeof(input->buffer) - input->unread.left);

	if (got < 0)
		return refuse(problem, "cannot read: %s", strerror(errno));
	if (input->copy >= 0 && input->copy != input->fd)
		add_to_copy(input, end, got);
	input->bytes_read += got;
	input->unread = (struct span){ input->buffer, input->unread.left + got };
	input->at_end = !got;
	return true;
}

static void copy_unread(struct input *input, struct span *out)
{
	size_t size = MIN(input->unread.left, out->left);

	memcpy(out->next, input->unread.next, size);
	span_skip(&input->unread, size);
	span_skip(out, size);
}

/* Returns as soon as it has any bytes, so that a pipe's lines play at once. */
static ssize_t read_some(struct input *input, char *buffer, size_t size, struct problem *problem)
{
	struct span out = { buffer, size };

	if (input->compression && !input->unpacker)
		input->unpacker = unpacker_new(input->compression);
	do {
		if (!input->unread.left && !input->at_end && !read_file(input, problem))
			return -1;
		if (!input->unpacker)
			copy_unread(input, &out);
		else if (!unpacker_run(input->unpacker, &input->unread, &out, problem))
			return -1;
	} while (out.left == size && !input->at_end);
	return (ssize_t)(size - out.left);
}

/*
 * A checksum follows the bytes that it covers. Unpacking the whole file first means that no line
 * of a damaged one plays, and that one past the limit is refused at the speed of the library.
 */
static bool verify_compressed(struct input *input, struct problem *problem)
{
	char discarded[sizeof(input->buffer)];
	uint64_t total = 0;
	ssize_t got;

	do {
		got = read_some(input, discarded, sizeof(discarded), problem);
		if (got < 0)
			return false;
		if (!total && compression_of(discarded, got))
			return refuse(problem, "the file is compressed twice; unpack it once");
		total += got;
		if (total > UNPACKED_MAX_BYTES)
			return refuse(
				problem,
				"the file unpacks to more than the limit of %s; unpack it into a pipe",
				size_exact(UNPACKED_MAX_BYTES).text);
	} while (got && !input->copy_error);
	return input_rewind(input, problem);
}

static bool detect_compression(struct input *input, struct problem *problem)
{
	while (!input->at_end && compression_is_undecided(input->buffer, input->unread.left))
		if (!read_file(input, problem))
			return false;
	input->detected = true;
	input->compression = compression_of(input->buffer, input->unread.left);
	if (!input->compression)
		return true;
	input_keep(input);
	return verify_compressed(input, problem);
}

ssize_t input_read(void *source, char *buffer, size_t size, struct problem *problem)
{
	struct input *input = source;

	if (!input->detected && !detect_compression(input, problem))
		return -1;
	return read_some(input, buffer, size, problem);
}
