/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_LIB_SHIM_ERRNO_H
#define PTPOOL_LIB_SHIM_ERRNO_H

void ptpool_shim_errno_exit(void);

#endif
