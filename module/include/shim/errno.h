/* SPDX-License-Identifier: GPL-2.0 */
/* Each task has its own errno, and an interrupt does not change that of the code it interrupts. */
#ifndef PTPOOL_SHIM_ERRNO_H
#define PTPOOL_SHIM_ERRNO_H

#include "internal/errno.h"

#define ENOTSUP EOPNOTSUPP

#define errno (*ptpool_shim_errno())

/*
 * Common kernel headers have prototypes with a parameter named errno. If they follow, the macro
 * turns that into a function without a prototype, which the kernel's flags make an error.
 */
#pragma GCC diagnostic ignored "-Wstrict-prototypes"

#endif
