/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NATIVE_LINUX_XARRAY_H
#define NATIVE_LINUX_XARRAY_H

#include <linux/spinlock.h>

struct xarray {
	spinlock_t lock;
	struct xa_node *root;
};

#define DEFINE_XARRAY(name) struct xarray name = {}
#define DEFINE_XARRAY_FLAGS(name, flags) DEFINE_XARRAY(name)
#define xa_init(xa) (*(xa) = (struct xarray){})
#define XA_PRESENT 8
#define xa_is_err IS_ERR
#define xa_err PTR_ERR_OR_ZERO

void *xa_load(struct xarray *xa, unsigned long index);
void *xa_store(struct xarray *xa, unsigned long index, void *entry, gfp_t gfp);
void *xa_erase(struct xarray *xa, unsigned long index);
void xa_destroy(struct xarray *xa);

int xa_insert(struct xarray *xa, unsigned long index, void *entry, gfp_t gfp);
void *xa_find(struct xarray *xa, unsigned long *index, unsigned long last, int filter);
bool xa_empty(const struct xarray *xa);

#define xa_for_each(xa, index, entry) \
	for ((index) = 0; ((entry) = xa_find(xa, &(index), ULONG_MAX, XA_PRESENT)); (index)++)

#endif
