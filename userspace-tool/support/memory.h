/* SPDX-License-Identifier: GPL-2.0 */
/* Running out of memory is an error message, and no crash. */
#ifndef PTPOOLCTL_MEMORY_H
#define PTPOOLCTL_MEMORY_H

#include <stddef.h>

/* Makes the failure of a large allocation inside GLib such an error. */
void memory_init(void);
/* Zeroed memory for objects that are small and many; g_free() frees it. Exits if there is none. */
void *memory_alloc(size_t size);

#endif
