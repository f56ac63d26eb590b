/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_SHIM_LIMITS_H
#define PTPOOL_SHIM_LIMITS_H

#include "internal/base.h"

#define CHAR_BIT 8
#define MB_LEN_MAX 1
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255

#ifdef __CHAR_UNSIGNED__
#define CHAR_MIN 0
#define CHAR_MAX UCHAR_MAX
#else
#define CHAR_MIN SCHAR_MIN
#define CHAR_MAX SCHAR_MAX
#endif

#endif
