/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_XARRAY_H
#define SIMULATOR_LINUX_XARRAY_H

#include <linux/spinlock.h>

struct xarray {
	spinlock_t lock;
	struct xa_node *root;
};

#define DEFINE_XARRAY(name) struct xarray name = {}
#define xa_init(xa) (*(xa) = (struct xarray){})
#define XA_PRESENT 8
#define xa_is_err IS_ERR

void *xa_load(struct xarray *xa, unsigned long index);
void *xa_store(struct xarray *xa, unsigned long index, void *entry, gfp_t gfp);
void *xa_erase(struct xarray *xa, unsigned long index);
void xa_destroy(struct xarray *xa);

int xa_insert(struct xarray *xa, unsigned long index, void *entry, gfp_t gfp);
void *xa_find(struct xarray *xa, unsigned long *index, unsigned long last, int filter);

#endif
