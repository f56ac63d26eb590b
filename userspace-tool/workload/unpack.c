// SPDX-License-Identifier: GPL-2.0
/*
 * A file may be several streams in a row, as cat and the parallel compressors write them.
 * Whatever follows the end of a stream must therefore be another one. libarchive is not used,
 * because it ignores gzip's CRC and takes a damaged stream for the end of the file.
 */
#include <bzlib.h>
#include <lzma.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "unpack.h"

#define GZIP_ONLY 16
/* "xz -9" needs 65 MiB. zstd has a limit of its own, and the other two need little. */
#define XZ_MEMORY_LIMIT (256U << 20)

struct unpacker {
	const struct compression *compression;
	bool in_stream;
	bool stream_ended; /* set by step() */
	union {
		z_stream gzip;
		lzma_stream xz;
		ZSTD_DStream *zstd;
		bz_stream bzip2;
	};
};

struct compression {
	const char *name;
	const char *magic;
	bool (*start)(struct unpacker *unpacker);
	/* Returns NULL, or what is wrong with the stream. */
	const char *(*step)(struct unpacker *unpacker, struct span *in, struct span *out);
	void (*end)(struct unpacker *unpacker);
};

static bool gzip_start(struct unpacker *unpacker)
{
	unpacker->gzip = (z_stream){};
	return inflateInit2(&unpacker->gzip, MAX_WBITS + GZIP_ONLY) == Z_OK;
}

static const char *gzip_step(struct unpacker *unpacker, struct span *in, struct span *out)
{
	z_stream *stream = &unpacker->gzip;
	int result;

	stream->next_in = (Bytef *)in->next;
	stream->avail_in = in->left;
	stream->next_out = (Bytef *)out->next;
	stream->avail_out = out->left;
	result = inflate(stream, Z_NO_FLUSH);
	span_skip(in, in->left - stream->avail_in);
	span_skip(out, out->left - stream->avail_out);
	unpacker->stream_ended = result == Z_STREAM_END;
	if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR)
		return NULL;
	return stream->msg ?: zError(result);
}

static void gzip_end(struct unpacker *unpacker)
{
	inflateEnd(&unpacker->gzip);
}

/* liblzma joins the streams itself, as the format allows padding between them. */
static bool xz_start(struct unpacker *unpacker)
{
	unpacker->xz = (lzma_stream)LZMA_STREAM_INIT;
	return lzma_stream_decoder(&unpacker->xz, XZ_MEMORY_LIMIT, LZMA_CONCATENATED) == LZMA_OK;
}

static const char *xz_step(struct unpacker *unpacker, struct span *in, struct span *out)
{
	lzma_stream *stream = &unpacker->xz;
	lzma_ret result;

	stream->next_in = (uint8_t *)in->next;
	stream->avail_in = in->left;
	stream->next_out = (uint8_t *)out->next;
	stream->avail_out = out->left;
	result = lzma_code(stream, in->left ? LZMA_RUN : LZMA_FINISH);
	span_skip(in, in->left - stream->avail_in);
	span_skip(out, out->left - stream->avail_out);
	unpacker->stream_ended = result == LZMA_STREAM_END;
	if (result == LZMA_OK || result == LZMA_STREAM_END || result == LZMA_BUF_ERROR)
		return NULL;
	if (result == LZMA_MEMLIMIT_ERROR || result == LZMA_MEM_ERROR)
		return "its dictionary needs too much memory";
	return "incorrect data";
}

static void xz_end(struct unpacker *unpacker)
{
	lzma_end(&unpacker->xz);
}

static bool zstd_start(struct unpacker *unpacker)
{
	unpacker->zstd = ZSTD_createDStream();
	return unpacker->zstd;
}

static const char *zstd_step(struct unpacker *unpacker, struct span *in, struct span *out)
{
	ZSTD_inBuffer from = { in->next, in->left };
	ZSTD_outBuffer to = { out->next, out->left };
	size_t result = ZSTD_decompressStream(unpacker->zstd, &to, &from);

	span_skip(in, from.pos);
	span_skip(out, to.pos);
	unpacker->stream_ended = !result;
	return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

static void zstd_end(struct unpacker *unpacker)
{
	ZSTD_freeDStream(unpacker->zstd);
}

static bool bzip2_start(struct unpacker *unpacker)
{
	unpacker->bzip2 = (bz_stream){};
	return BZ2_bzDecompressInit(&unpacker->bzip2, 0, 0) == BZ_OK;
}

static const char *bzip2_step(struct unpacker *unpacker, struct span *in, struct span *out)
{
	bz_stream *stream = &unpacker->bzip2;
	int result;

	stream->next_in = in->next;
	stream->avail_in = in->left;
	stream->next_out = out->next;
	stream->avail_out = out->left;
	result = BZ2_bzDecompress(stream);
	span_skip(in, in->left - stream->avail_in);
	span_skip(out, out->left - stream->avail_out);
	unpacker->stream_ended = result == BZ_STREAM_END;
	if (result == BZ_OK || result == BZ_STREAM_END)
		return NULL;
	return result == BZ_MEM_ERROR ? "out of memory" : "incorrect data";
}

static void bzip2_end(struct unpacker *unpacker)
{
	BZ2_bzDecompressEnd(&unpacker->bzip2);
}

static const struct compression compressions[] = {
	{ "gzip", "\x1f\x8b", gzip_start, gzip_step, gzip_end },
	{ "xz", "\3757zXZ", xz_start, xz_step, xz_end },
	{ "zstd", "\x28\xb5\x2f\xfd", zstd_start, zstd_step, zstd_end },
	/* pzstd starts with a frame that is to be skipped. */
	{ "zstd", "\x50\x2a\x4d\x18", zstd_start, zstd_step, zstd_end },
	{ "bzip2", "BZh", bzip2_start, bzip2_step, bzip2_end },
};

/* The first format whose magic number agrees with @start as far as both go. */
static const struct compression *candidate(const char *start, size_t size)
{
	for (size_t i = 0; i < G_N_ELEMENTS(compressions); i++)
		if (!memcmp(start, compressions[i].magic, MIN(size, strlen(compressions[i].magic))))
			return &compressions[i];
	return NULL;
}

const struct compression *compression_of(const char *start, size_t size)
{
	const struct compression *compression = candidate(start, size);

	return compression && size >= strlen(compression->magic) ? compression : NULL;
}

bool compression_is_undecided(const char *start, size_t size)
{
	return candidate(start, size) && !compression_of(start, size);
}

struct unpacker *unpacker_new(const struct compression *compression)
{
	struct unpacker *unpacker = g_new0(struct unpacker, 1);

	unpacker->compression = compression;
	return unpacker;
}

void unpacker_free(struct unpacker *unpacker)
{
	if (unpacker->in_stream)
		unpacker->compression->end(unpacker);
	g_free(unpacker);
}

bool unpacker_run(struct unpacker *unpacker, struct span *in, struct span *out,
		  struct problem *problem)
{
	const struct compression *compression = unpacker->compression;
	bool file_ended = !in->left;
	size_t room = out->left;
	const char *cause;

	if (!unpacker->in_stream && file_ended)
		return true;
	if (!unpacker->in_stream && !compression->start(unpacker))
		die("out of memory");

	cause = compression->step(unpacker, in, out);
	unpacker->in_stream = !unpacker->stream_ended;
	if (unpacker->stream_ended)
		compression->end(unpacker);
	else if (!cause && file_ended && out->left == room)
		cause = "it ends too early";
	return !cause || refuse(problem, "the compressed file is cut short or damaged (%s: %s)",
				compression->name, cause);
}
