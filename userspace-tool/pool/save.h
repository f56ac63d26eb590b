/* SPDX-License-Identifier: GPL-2.0 */
/* Copies of the pools' folders, for --from. */
#ifndef PTPOOLCTL_SAVE_H
#define PTPOOLCTL_SAVE_H

/* Exits unless @folder is free: nothing is ever overwritten. */
void save_require_free(const char *folder);
/* Copies @pool, or every pool for NULL, into a new @folder. A failure leaves nothing, and exits. */
void save_pools(const char *pool, const char *folder);

#endif
