/* SPDX-License-Identifier: GPL-2.0 */
/* Setting errno without defining its name, which only <errno.h> may take from a library. */
#ifndef PTPOOL_SHIM_INTERNAL_ERRNO_H
#define PTPOOL_SHIM_INTERNAL_ERRNO_H

#include <asm/errno.h>

#include "exports.h"

/* Return: -1, which most calls that fail return. */
static inline int ptpool_shim_set_errno(int error)
{
	*ptpool_shim_errno() = error;
	return -1;
}

#endif
