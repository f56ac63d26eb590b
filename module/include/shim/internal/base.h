/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The types and limits that every header of the shim gives.
 *
 * A library may use any name that the kernel has, so the shim includes no kernel header
 * that declares one. A driver may include kernel headers before or after the shim, so
 * each type here is the kernel's own, which C lets both define.
 */
#ifndef PTPOOL_SHIM_INTERNAL_BASE_H
#define PTPOOL_SHIM_INTERNAL_BASE_H

/* The kernel's headers cannot follow another definition of true, false or va_start(). */
#include <linux/stdarg.h>
#include <linux/stddef.h>

/*
 * The kernel's limits hold casts, which #if cannot read. Their header is included now
 * so that it cannot override ours later, and is kept from including <linux/types.h>.
 */
#ifdef _LINUX_TYPES_H
#include <linux/limits.h>
#else
#define _LINUX_TYPES_H
#include <linux/limits.h>
#undef _LINUX_TYPES_H
#endif

#undef SHRT_MIN
#undef SHRT_MAX
#undef USHRT_MAX
#undef INT_MAX
#undef LONG_MAX
#undef ULONG_MAX
#undef UINT_MAX
#undef LLONG_MAX
#undef ULLONG_MAX
#undef SIZE_MAX
#undef SSIZE_MAX

#define SHRT_MIN (-SHRT_MAX - 1)
#define SHRT_MAX __SHRT_MAX__
#define USHRT_MAX (SHRT_MAX * 2 + 1)
#define INT_MAX __INT_MAX__
#define UINT_MAX (INT_MAX * 2U + 1U)
#define LONG_MAX __LONG_MAX__
#define ULONG_MAX (LONG_MAX * 2UL + 1UL)
#define LLONG_MAX __LONG_LONG_MAX__
#define ULLONG_MAX (LLONG_MAX * 2ULL + 1ULL)
#define SIZE_MAX __SIZE_MAX__
#define SSIZE_MAX __PTRDIFF_MAX__

/* The kernel makes a macro of this attribute's name, which breaks a library's use of it. */
#undef __alloc_size__
#undef __alloc_size
#undef __realloc_size
#define __realloc_size(...) __attribute__((__alloc_size__(__VA_ARGS__)))
#define __alloc_size(...) __realloc_size(__VA_ARGS__) __malloc

#ifndef _LINUX_TYPES_H
typedef _Bool bool;
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ssize_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
typedef unsigned long uintptr_t;
#endif

/* Linux 6.1 lacks it. */
typedef long intptr_t;

#endif
