/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file calls of <stdio.h>. They let a library build that also works on memory. No file can
 * be opened and no stream read, so each call fails as it would in a program, with an errno.
 */
#ifndef PTPOOL_SHIM_INTERNAL_FILES_H
#define PTPOOL_SHIM_INTERNAL_FILES_H

#include "base.h"
#include "errno.h"

typedef struct ptpool_shim_file FILE;

#define stdout ((FILE *)1)
#define stderr ((FILE *)2)
#define stdin ((FILE *)3)

#define BUFSIZ 256
#define EOF (-1)
#define FILENAME_MAX 4096

/* These must be spelled as in <linux/fs.h>, which may follow. */
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

/* Only the log works. Any other stream is always in error, so no reader takes it for empty. */
static inline int ferror(FILE *file)
{
	return file != stdout && file != stderr;
}

/* Return: 0 for the log, or else EOF with errno set. */
static inline int ptpool_shim_check_file(FILE *file)
{
	return ferror(file) ? ptpool_shim_set_errno(EBADF) : 0;
}

static inline int feof(FILE *file)
{
	return 0;
}

static inline void clearerr(FILE *file)
{
}

static inline FILE *fopen(const char *path, const char *mode)
{
	ptpool_shim_set_errno(ENOENT);
	return NULL;
}

static inline FILE *freopen(const char *path, const char *mode, FILE *file)
{
	return fopen(path, mode);
}

static inline FILE *tmpfile(void)
{
	return fopen("", "w+b");
}

static inline int remove(const char *path)
{
	return ptpool_shim_set_errno(ENOENT);
}

static inline int rename(const char *from, const char *to)
{
	return ptpool_shim_set_errno(ENOENT);
}

/* NULL stands for all streams. */
static inline int fflush(FILE *file)
{
	return file ? ptpool_shim_check_file(file) : 0;
}

static inline int fclose(FILE *file)
{
	return ptpool_shim_check_file(file);
}

static inline int fgetc(FILE *file)
{
	return ptpool_shim_set_errno(EBADF);
}

static inline int getc(FILE *file)
{
	return fgetc(file);
}

static inline int getchar(void)
{
	return fgetc(stdin);
}

static inline int ungetc(int c, FILE *file)
{
	return ptpool_shim_set_errno(EBADF);
}

static inline char *fgets(char *text, int size, FILE *file)
{
	ptpool_shim_set_errno(EBADF);
	return NULL;
}

static inline size_t fread(void *items, size_t size, size_t n, FILE *file)
{
	if (size && n)
		ptpool_shim_set_errno(EBADF);
	return 0;
}

static inline __scanf(2, 3) int fscanf(FILE *file, const char *format, ...)
{
	return ptpool_shim_set_errno(EBADF);
}

static inline long ftell(FILE *file)
{
	return ptpool_shim_check_file(file) ?: ptpool_shim_set_errno(ESPIPE);
}

static inline int fseek(FILE *file, long offset, int whence)
{
	return ftell(file);
}

static inline void rewind(FILE *file)
{
	fseek(file, 0, SEEK_SET);
}

#endif
