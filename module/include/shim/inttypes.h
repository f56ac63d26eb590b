/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_SHIM_INTTYPES_H
#define PTPOOL_SHIM_INTTYPES_H

#include "stdint.h"

#define PRId8 "d"
#define PRIi8 "i"
#define PRIo8 "o"
#define PRIu8 "u"
#define PRIx8 "x"
#define PRIX8 "X"

#define PRId16 "d"
#define PRIi16 "i"
#define PRIo16 "o"
#define PRIu16 "u"
#define PRIx16 "x"
#define PRIX16 "X"

#define PRId32 "d"
#define PRIi32 "i"
#define PRIo32 "o"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRIX32 "X"

#define PRId64 "lld"
#define PRIi64 "lli"
#define PRIo64 "llo"
#define PRIu64 "llu"
#define PRIx64 "llx"
#define PRIX64 "llX"

#define PRIdMAX PTPOOL_SHIM_PRIMAX "d"
#define PRIiMAX PTPOOL_SHIM_PRIMAX "i"
#define PRIoMAX PTPOOL_SHIM_PRIMAX "o"
#define PRIuMAX PTPOOL_SHIM_PRIMAX "u"
#define PRIxMAX PTPOOL_SHIM_PRIMAX "x"
#define PRIXMAX PTPOOL_SHIM_PRIMAX "X"

#define PRIdPTR "ld"
#define PRIiPTR "li"
#define PRIoPTR "lo"
#define PRIuPTR "lu"
#define PRIxPTR "lx"
#define PRIXPTR "lX"

#endif
