/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_REGISTRY_H
#define PTPOOL_POOL_REGISTRY_H

#include "pool.h"

/* Lets debugfs follow the pools without their knowing of it. */
struct ptpool_observer {
	void (*added)(struct ptpool *pool);
	void (*removing)(struct ptpool *pool);
};

void ptpool_set_observer(const struct ptpool_observer *observer);
int ptpool_set_name(struct ptpool *pool, const char *name);
void ptpool_register(struct ptpool *pool);
void ptpool_unregister(struct ptpool *pool);
void ptpool_for_each_pool(void (*function)(struct ptpool *pool, unsigned int cpu),
			  unsigned int cpu);
void ptpool_for_each_pool_atomic(void (*function)(const struct ptpool *pool, void *data),
				 void *data);
struct ptpool *ptpool_any_pool(void);

#endif
