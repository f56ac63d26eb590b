/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_IFACE_QUOTA_H
#define PTPOOL_IFACE_QUOTA_H

#include "../pool/pool.h"

/*
 * The memory of one open file: within device_limit, and charged to the opener's cgroup.
 * ptpool_backing_exit() closes it.
 */
void ptpool_quota_open(struct ptpool_backing *backing);
int ptpool_quota_map(const struct ptpool_backing *backing, size_t bytes, struct ptpool_area *area);
void ptpool_quota_unmap(const struct ptpool_backing *backing, const struct ptpool_area *area);
void ptpool_quota_init(void);

#endif
