/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_LIB_SHIM_OUTPUT_H
#define PTPOOL_LIB_SHIM_OUTPUT_H

#include "text.h"

/**
 * struct shim_output - Where formatted text goes.
 * @buffer: The caller's string, or a line that is on its way to the log.
 * @size: The room in @buffer, not counting a terminator.
 * @used: The characters in @buffer.
 * @total: The characters so far, with those that did not fit.
 * @to_log: Whether a full @buffer is written to the log and used again.
 */
struct shim_output {
	char *buffer;
	size_t size;
	size_t used;
	u64 total;
	bool to_log;
};

int ptpool_shim_format(struct shim_output *out, const char *format, va_list args);

static inline void output_flush(struct shim_output *out)
{
	ptpool_shim_log(out->buffer, out->used);
	out->used = 0;
}

/* Put out @count copies of @c. Those that do not fit take no time. */
static inline void output_repeat(struct shim_output *out, char c, s64 count)
{
	if (count <= 0)
		return;
	out->total += count;
	for (; count && out->used < out->size && out->total <= INT_MAX; count--) {
		out->buffer[out->used++] = c;
		if (out->to_log && out->used == out->size)
			output_flush(out);
	}
}

#endif
