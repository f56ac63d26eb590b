/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_XARRAY_H
#define SIMULATOR_LINUX_XARRAY_H

#include <linux/spinlock.h>

struct xarray {
	struct xa_node *first;
};

#define xa_init(xa) (*(xa) = (struct xarray){})
#define xa_is_err IS_ERR

void *xa_load(struct xarray *xa, unsigned long index);
void *xa_store(struct xarray *xa, unsigned long index, void *entry, gfp_t gfp);
void xa_destroy(struct xarray *xa);

#endif
