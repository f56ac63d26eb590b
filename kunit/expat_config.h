/* SPDX-License-Identifier: GPL-2.0 */
/* What expat's configure script would write for a kernel. */
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define BYTEORDER 4321
#else
#define BYTEORDER 1234
#endif

#define HAVE_ARC4RANDOM_BUF 1
#define XML_CONTEXT_BYTES 1024
#define XML_NS 1

/* The guard against entities that expand without end uses floating point. */
#define XML_GE 0

/*
 * Without it, the two calls that take a double refuse every property and never use the value.
 * The compiler for arm64 would still refuse their prototypes.
 */
#define double int
