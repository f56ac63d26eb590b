/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Bounds on the work of one call, or of one hold of a lock. They decide how long something
 * takes, and not what the pool does: that is in pool/policy.c.
 */
#ifndef PTPOOL_CORE_BOUNDS_H
#define PTPOOL_CORE_BOUNDS_H

/* Chunks that are handled between two calls of relax(). */
#define PT_BATCH 64U

/* In an arena that is not classic: the deferred work that one call can inherit from others. */
#define PT_FAST_CAP 2U
#define PT_UNSORTED_CAP 1U
/* What a call of this size leaves skips the unsorted bin, which pays only for small calls. */
#define PT_DIRECT_SIZE 2048U

/* Free chunks that are tried for an aligned block by any caller, and before a heap is added. */
#define PT_ATOMIC_ALIGNED_TRIES 4U
#define PT_ALIGNED_TRIES PT_BATCH

/* Heaps that a search looks at on each list of empty ones. */
#define PT_EMPTY_TRIES 8U
/* Sizes that are passed over in search of the largest chunk outside a heap. */
#define PT_LARGEST_TRIES 8U

/* Chunks that are isolated or put back in one hold of the lock, and by an atomic caller. */
#define PT_ISOLATE_BATCH 16U
#define PT_ATOMIC_ISOLATE_BATCH 3U
/* Such batches, or pieces of a repair, that a sleeping caller does before it adds a heap. */
#define PT_RECOVER_BATCHES 16U

/* Headers that a repair reads in one hold of the lock, and for an atomic caller. */
#define PT_REPAIR_PIECE 192U
#define PT_ATOMIC_REPAIR_PIECE 48U
/* The call that meets damage reads this many, which is all that a small arena needs. */
#define PT_FIRST_REPAIR_PIECE 1024U
/* A merge counts as so many. */
#define PT_REPAIR_MERGE_WORK 16U

/* Chunks in a batch of the check. Each may cost a descent of a trie, or a long red zone. */
#define PT_CHECK_BATCH 6U
/* Heaps, or possible headers, that a step of a walk looks at in search of its place. */
#define PT_SCAN_BATCH 256U
/* The search for a bad pointer's chunk: bytes below it, and chunks from the heap's base. */
#define PT_DIAGNOSE_RANGE (64U << 10)
#define PT_DIAGNOSE_CHUNKS 1536U

/* Cached chunks that one call merges. */
#define PTPOOL_FLUSH_CHUNKS 6U
/* Cached chunks that a sleeping caller merges before it adds a heap, and one more for each page. */
#define PTPOOL_DRAIN_CHUNKS 512U
/* Reaching another CPU's cache counts as so many. */
#define PTPOOL_DRAIN_IPI_WORK 16U
/* Searches of the bins that one refill makes. */
#define PTPOOL_REFILL_RUNS 8U
/* Classes that a full cache looks at for a chunk to flush. */
#define PTPOOL_VICTIM_TRIES 12U
/* Batches that one miss takes from the depot. */
#define PTPOOL_DEPOT_TRIES 2U
/* An atomic caller reads the counters of this many arenas, and locks this many of them. */
#define PTPOOL_ATOMIC_ARENAS 64U
#define PTPOOL_ATOMIC_ARENA_LOCKS 2U
/* Heaps that others may take from under a caller before it fails. */
#define PTPOOL_RECLAIM_ROUNDS 16U

#endif
