/* SPDX-License-Identifier: GPL-2.0 */
/* Tells a whole copy of a pool's file from one that was cut short. */
#ifndef PTPOOLCTL_VERIFY_H
#define PTPOOLCTL_VERIFY_H

/* Exits with the cause if the file is not whole. The kernel's own files always are. */
void verify_file(const char *pool, const char *name);

#endif
