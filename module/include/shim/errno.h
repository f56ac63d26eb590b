/* SPDX-License-Identifier: GPL-2.0 */
/* A module has one errno, which all of its tasks share. */
#ifndef PTPOOL_SHIM_ERRNO_H
#define PTPOOL_SHIM_ERRNO_H

#include "internal/errno.h"

#define ENOTSUP EOPNOTSUPP

/* A macro for another name would also rename the kernel's fields and parameters. */
extern int errno __asm__("ptpool_shim_errno");
#define errno errno

#endif
