/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_IFACE_QUOTA_H
#define PTPOOL_IFACE_QUOTA_H

#include "../pool/pool.h"

struct mem_cgroup;

/* The memory of one open file: within device_limit, and charged to the opener's cgroup. */
struct ptpool_quota {
	struct ptpool_backing backing;
	struct mem_cgroup *memcg;
};

void ptpool_quota_open(struct ptpool_quota *quota);
void ptpool_quota_close(struct ptpool_quota *quota);
void *ptpool_quota_map(struct ptpool_quota *quota, size_t bytes);
void ptpool_quota_unmap(struct ptpool_quota *quota, void *memory, size_t bytes);
void ptpool_quota_init(void);

#endif
