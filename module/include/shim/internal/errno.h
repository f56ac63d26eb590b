/* SPDX-License-Identifier: GPL-2.0 */
/* The variable behind errno. It is weak, so that the files of a module share one. */
#ifndef PTPOOL_SHIM_INTERNAL_ERRNO_H
#define PTPOOL_SHIM_INTERNAL_ERRNO_H

#include <asm/errno.h>

extern int ptpool_shim_errno;
__attribute__((__weak__)) int ptpool_shim_errno;

/* The barrier is there because the caller reads the variable under another name. */
static inline void ptpool_shim_set_errno(int error)
{
	*(volatile int *)&ptpool_shim_errno = error;
	__asm__ __volatile__("" : : : "memory");
}

#endif
