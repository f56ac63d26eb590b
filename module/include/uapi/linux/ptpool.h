/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The ioctl interface of /dev/ptpool; docs/device.md is its manual.
 *
 * Every struct has the same layout for 32-bit and 64-bit callers and grows only
 * at its end. The kernel takes a struct's size from the ioctl number, so old
 * binaries keep working. Zero what you do not use.
 */
#ifndef _UAPI_LINUX_PTPOOL_H
#define _UAPI_LINUX_PTPOOL_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* Pool flags, for drivers and for the device. */
#define PTPOOL_CLASSIC (1U << 0) /* one arena, no cache: see "Placement" in docs/design.md */
#define PTPOOL_NO_FASTBINS (1U << 1) /* merge small chunks as they reach an arena */
#define PTPOOL_RED_ZONE (1U << 2) /* guard the bytes after each block */
#define PTPOOL_POISON (1U << 3) /* fill freed memory and verify it on reuse */
#define PTPOOL_TRACK (1U << 4) /* remember the stack that allocated each block */

#define PTPOOL_NAME_MAX 64 /* with the terminating NUL */

/* The counters of a pool; docs/debugfs.md defines each one. */
struct ptpool_stats {
	__u64 mapped;
	__u64 in_use;
	__u64 cached;
	__u64 free;
	__u64 overhead;
	__u64 peak_mapped;
	__u64 set_aside;
	__u64 heaps;
	__u64 heap_maps;
	__u64 reserve_free;
	__u64 reserve_lowest;
	__u64 failed_limit;
	__u64 failed_reserve;
	__u64 failed_backing;
	__u64 failed_too_large;
	__u64 failed_injected;
	__u64 fault_double_free;
	__u64 fault_foreign;
	__u64 fault_wrong_pool;
	__u64 fault_interior;
	__u64 fault_misaligned;
	__u64 fault_header;
	__u64 fault_link;
	__u64 fault_red_zone;
	__u64 fault_poison;
};

/* The fields mean what they do in struct ptpool_config; zero is the default. */
struct ptpool_ioc_config {
	char name[PTPOOL_NAME_MAX]; /* out: the name that the pool got */
	__aligned_u64 reserve;
	__aligned_u64 limit;
	__aligned_u64 heap_size;
	__aligned_u64 max_request;
	__u32 arenas;
	__u32 flags;
	__u32 max_fast;
	__u32 reserved; /* must be zero */
};

enum ptpool_op_code {
	PTPOOL_OP_ALLOC = 1, /* size, arg = alignment or 0; sets handle */
	PTPOOL_OP_REALLOC = 2, /* handle, size; the handle stays valid */
	PTPOOL_OP_FREE = 3, /* handle */
	PTPOOL_OP_READ = 4, /* handle, size, arg = offset in the block, data */
	PTPOOL_OP_WRITE = 5, /* the same */
	PTPOOL_OP_TRIM = 6, /* sets size to the bytes given back */
	PTPOOL_OP_CHECK = 7, /* fails with EUCLEAN if the pool is damaged */
	PTPOOL_OP_RESET = 8, /* frees every block, and makes every handle stale */
	PTPOOL_OP_RELOCATE = 9, /* handle, which stays valid; sets PTPOOL_DID_MOVE if it moved */
	PTPOOL_OP_FREE_RCU = 10, /* handle; the chunk is freed after a grace period */
};

/* The smallest block that PTPOOL_OP_FREE_RCU takes. */
#define PTPOOL_FREE_RCU_MIN 16

/* Allocate or reallocate as a caller that cannot sleep. */
#define PTPOOL_OP_ATOMIC (1U << 0)
/* In a batch: handle holds the index of an earlier operation, whose handle is meant. */
#define PTPOOL_OP_HANDLE_OF (1U << 1)

/* Where a block came from, or where a freed one went. More values may be added. */
enum ptpool_step {
	PTPOOL_STEP_NONE = 0,
	PTPOOL_STEP_CACHE = 1, /* alloc, free */
	PTPOOL_STEP_FASTBIN = 2, /* alloc, free */
	PTPOOL_STEP_SMALL_BIN = 3, /* alloc, free */
	PTPOOL_STEP_LAST_REMAINDER = 4,
	PTPOOL_STEP_UNSORTED = 5, /* alloc (an exact fit), free */
	PTPOOL_STEP_LARGE_BIN = 6, /* alloc, free */
	PTPOOL_STEP_BINMAP = 7,
	PTPOOL_STEP_TOP = 8, /* alloc, free */
	PTPOOL_STEP_OWN_HEAP = 9, /* an oversized request */
	PTPOOL_STEP_ALIGNED_FIT = 10, /* a free chunk that holds an aligned block */
	PTPOOL_STEP_KEPT = 11, /* realloc: the chunk was big enough */
	PTPOOL_STEP_INTO_TOP = 12, /* realloc: grew into top */
	PTPOOL_STEP_INTO_NEXT = 13, /* realloc: grew into the chunk after it */
	PTPOOL_STEP_ISOLATED = 14, /* free: the chunk's heap is draining or empty */
};

/* What else happened on the way. More bits may be added. */
#define PTPOOL_DID_SPLIT (1U << 0) /* the rest of the chunk stays free */
#define PTPOOL_DID_EXHAUST (1U << 1) /* the rest was too small and went with the block */
#define PTPOOL_DID_MERGE_PREV (1U << 2)
#define PTPOOL_DID_MERGE_NEXT (1U << 3)
#define PTPOOL_DID_CONSOLIDATE (1U << 4)
#define PTPOOL_DID_GROW (1U << 5) /* the arena got another heap */
#define PTPOOL_DID_MOVE (1U << 6) /* realloc or relocate copied the block */
#define PTPOOL_DID_USE_RESERVE (1U << 7)

struct ptpool_ioc_op {
	__u32 code; /* enum ptpool_op_code */
	__u32 flags; /* PTPOOL_OP_ATOMIC, PTPOOL_OP_HANDLE_OF */
	__aligned_u64 handle; /* never 0 for a block */
	__aligned_u64 size;
	__aligned_u64 arg;
	__aligned_u64 data; /* the address of the caller's buffer */

	/* Set by alloc, realloc, relocate and the frees, and ignored on input. */
	__aligned_u64 heap;
	__u32 offset; /* of the chunk in its heap; the block starts 16 bytes later */
	__u32 chunk_size;
	__u32 step; /* enum ptpool_step */
	__u32 effects; /* PTPOOL_DID_* */
};

#define PTPOOL_BATCH_MAX 65536

/* Runs in order and stops at the first error, which is the ioctl's result. */
struct ptpool_ioc_batch {
	__aligned_u64 ops; /* the address of an array of struct ptpool_ioc_op */
	__u32 count; /* at most PTPOOL_BATCH_MAX */
	__u32 op_size; /* sizeof(struct ptpool_ioc_op) */
	__u32 flags; /* must be zero */
	__u32 done; /* out: how many operations succeeded */
};

/* What the loaded module is and can do. */
struct ptpool_ioc_info {
	char version[32]; /* such as "0.2.0"; for people, so test the fields below instead */
	__aligned_u64 op_codes; /* bit N is set if N is a known enum ptpool_op_code */
	__aligned_u64 max_request; /* the largest size that any pool serves */
	__u32 pool_flags; /* those that PTPOOL_IOC_CONFIGURE accepts on this kernel */
	__u32 op_flags;
	__u32 batch_max;
	__u32 dump_format; /* of the files in debugfs */
};

#define PTPOOL_IOC_MAGIC 0xB9

/* Only before the file's first operation, which creates a default pool. */
#define PTPOOL_IOC_CONFIGURE _IOWR(PTPOOL_IOC_MAGIC, 0x70, struct ptpool_ioc_config)
#define PTPOOL_IOC_OP _IOWR(PTPOOL_IOC_MAGIC, 0x71, struct ptpool_ioc_op)
#define PTPOOL_IOC_BATCH _IOWR(PTPOOL_IOC_MAGIC, 0x72, struct ptpool_ioc_batch)
#define PTPOOL_IOC_STATS _IOR(PTPOOL_IOC_MAGIC, 0x73, struct ptpool_stats)
/* Creates no pool. Modules before 0.2.0 fail it with ENOTTY. */
#define PTPOOL_IOC_INFO _IOR(PTPOOL_IOC_MAGIC, 0x74, struct ptpool_ioc_info)

#endif /* _UAPI_LINUX_PTPOOL_H */
