// SPDX-License-Identifier: GPL-2.0
#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input.h"

/* The folder for temporary files is often in memory, and a pipe may have no end. */
#define COPY_MAX_BYTES (256U << 20)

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
	archive_read_free(input->archive);
	if (input->copy >= 0)
		close(input->copy);
}

void input_keep(struct input *input)
{
	char *path = g_build_filename(g_get_tmp_dir(), "ptpoolctl-XXXXXX", NULL);

	if (input->start < 0) {
		input->copy = mkostemp(path, O_CLOEXEC);
		if (input->copy < 0 || unlink(path))
			input->copy_error = errno;
	}
	g_free(path);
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
	archive_read_free(input->archive);
	input->archive = NULL;
	input->ready_size = 0;
	input->bytes_read = 0;
	if (lseek(input->fd, input->start, SEEK_SET) < 0)
		return refuse(problem, "cannot read the input again: %s", strerror(errno));
	return true;
}

/* A full disk costs only the second reading, so the copy is dropped and the first goes on. */
static void add_to_copy(struct input *input, ssize_t size)
{
	bool fits = input->bytes_read + size <= COPY_MAX_BYTES;
	ssize_t written = fits ? write(input->copy, input->buffer, size) : 0;

	if (fits && written == size)
		return;
	input->copy_error = !fits ? EFBIG : written < 0 ? errno : ENOSPC;
	close(input->copy);
	input->copy = -1;
}

static la_ssize_t read_file(struct archive *archive, void *data, const void **buffer)
{
	struct input *input = data;
	ssize_t got = read(input->fd, input->buffer, sizeof(input->buffer));

	if (got < 0) {
		archive_set_error(archive, errno, "%s", strerror(errno));
		return -1;
	}
	if (input->copy >= 0 && input->copy != input->fd)
		add_to_copy(input, got);
	input->bytes_read += got;
	*buffer = input->buffer;
	return got;
}

static bool open_archive(struct input *input)
{
	struct archive_entry *entry;

	input->archive = archive_read_new();
	if (!input->archive)
		die("out of memory");
	archive_read_support_filter_gzip(input->archive);
	archive_read_support_filter_xz(input->archive);
	archive_read_support_filter_zstd(input->archive);
	archive_read_support_filter_bzip2(input->archive);
	archive_read_support_format_raw(input->archive);
	archive_read_support_format_empty(input->archive);
	return archive_read_open(input->archive, input, NULL, read_file, NULL) == ARCHIVE_OK &&
	       archive_read_next_header(input->archive, &entry) >= ARCHIVE_OK;
}

/* archive_read_data() waits until its buffer is full, so a pipe's lines would not play at once. */
static ssize_t read_some(struct input *input, char *buffer, size_t size)
{
	la_int64_t offset;
	int result;

	if (archive_format(input->archive) == ARCHIVE_FORMAT_EMPTY)
		return 0;
	if (!input->ready_size) {
		result = archive_read_data_block(input->archive, &input->ready, &input->ready_size,
						 &offset);
		if (result != ARCHIVE_OK)
			return result == ARCHIVE_EOF ? 0 : -1;
	}
	size = MIN(size, input->ready_size);
	memcpy(buffer, input->ready, size);
	input->ready = (const char *)input->ready + size;
	input->ready_size -= size;
	return (ssize_t)size;
}

ssize_t input_read(void *source, char *buffer, size_t size, struct problem *problem)
{
	struct input *input = source;
	ssize_t got = input->archive || open_archive(input) ? read_some(input, buffer, size) : -1;

	if (got < 0 && archive_errno(input->archive) > 0 && archive_errno(input->archive) != EILSEQ)
		refuse(problem, "cannot read: %s", strerror(archive_errno(input->archive)));
	else if (got < 0)
		refuse(problem, "the compressed file is cut short or damaged (%s)",
		       archive_error_string(input->archive) ?: "no details");
	return got;
}
