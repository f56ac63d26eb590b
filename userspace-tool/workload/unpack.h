/* SPDX-License-Identifier: GPL-2.0 */
/* gzip, xz, zstd and bzip2 behind one call. Each library verifies its format's checksums. */
#ifndef PTPOOLCTL_UNPACK_H
#define PTPOOLCTL_UNPACK_H

#include <stddef.h>

#include "support/message.h"

struct compression;
struct unpacker;

/* A buffer's unused part. Whoever reads or fills it moves @next on. */
struct span {
	char *next;
	size_t left;
};

static inline void span_skip(struct span *span, size_t size)
{
	span->next += size;
	span->left -= size;
}

/* The format of a file that starts with these bytes, or NULL. */
const struct compression *compression_of(const char *start, size_t size);
/* Whether more bytes could still make that a format. */
bool compression_is_undecided(const char *start, size_t size);

struct unpacker *unpacker_new(const struct compression *compression);
void unpacker_free(struct unpacker *unpacker);
/*
 * Unpacks some of @in into @out, which must have room. An empty @in means that the file has
 * ended; the calls then drain the library, and the first that gives no bytes is the last.
 */
bool unpacker_run(struct unpacker *unpacker, struct span *in, struct span *out,
		  struct problem *problem);

#endif
