/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_PTPOOL_H
#define _LINUX_PTPOOL_H

/**
 * DOC: Private memory pools
 *
 * A pool hands out blocks of any size from vmalloc'd heaps, with ptmalloc's
 * algorithms in one arena per CPU. Blocks are virtually contiguous, 16-byte
 * aligned and not for DMA. They may be freed on any CPU.
 *
 * "Any context" below means wherever kmalloc() may be called: never in an NMI,
 * and on PREEMPT_RT not in a hard interrupt or under a raw spinlock.
 *
 * The gfp flags say whether a call may sleep, and how it may reclaim if it maps
 * a heap. __GFP_ZERO and __GFP_NOWARN work as they do for kmalloc().
 * __GFP_NOFAIL, __GFP_ACCOUNT and the zone flags are ignored.
 */

#include <linux/compiler.h>
#include <linux/gfp.h>
#include <linux/overflow.h>
#include <linux/types.h>
#include <uapi/linux/ptpool.h>

struct device;
struct ptpool;

/**
 * struct ptpool_config - How to make a pool. Every zero field means the default.
 * @name: For debugfs and the log; shorter than %PTPOOL_NAME_MAX. It is copied,
 *	and gets a suffix if it is taken.
 * @reserve: Bytes mapped at creation for callers that cannot sleep.
 * @limit: The cap on mapped bytes, the reserve included; none by default.
 * @heap_size: The size of each heap, under 4 GiB. By default heaps start at
 *	128 KiB and grow with the pool. Equal to @limit, it makes a fixed pool of
 *	one contiguous heap.
 * @arenas: At most this many arenas; by default one for each CPU.
 * @flags: %PTPOOL_CLASSIC, %PTPOOL_NO_FASTBINS, %PTPOOL_RED_ZONE,
 *	%PTPOOL_POISON and %PTPOOL_TRACK.
 * @max_fast: The largest chunk that goes to a fastbin, from 32 to 256; 128 by
 *	default. A chunk is 8 bytes larger than its block, in multiples of 16.
 * @max_request: The largest size that is served. The default is just under
 *	2 GiB, and a larger value means the default.
 * @oom: Called when a caller that may sleep is about to fail for lack of memory,
 *	with that caller's size and flags. Return true after freeing something to
 *	have the request tried again. No lock of the pool is held, and allocations
 *	made from the callback do not call it again. Several tasks may run it at
 *	once.
 * @oom_data: The last argument of @oom.
 */
struct ptpool_config {
	const char *name;
	size_t reserve;
	size_t limit;
	size_t heap_size;
	unsigned int arenas;
	unsigned int flags;
	size_t max_fast;
	size_t max_request;
	bool (*oom)(struct ptpool *pool, size_t size, gfp_t gfp, void *data);
	void *oom_data;
};

/**
 * ptpool_create() - Make a pool.
 * @config: Its settings, or NULL for the defaults.
 *
 * Context: Process context; sleeps.
 * Return: The pool, or an ERR_PTR(): -EINVAL for settings that contradict each
 * other or are out of range, -ENAMETOOLONG, -ENOMEM, or -EOPNOTSUPP for
 * %PTPOOL_TRACK on a kernel without a stack depot.
 */
struct ptpool *__must_check ptpool_create(const struct ptpool_config *config);

/**
 * devm_ptpool_create() - Make a pool that is destroyed when a device is unbound.
 * @dev: The device. Its name is the pool's, unless @config has one.
 * @config: As for ptpool_create().
 *
 * Context: Process context; sleeps.
 * Return: As for ptpool_create().
 */
struct ptpool *__must_check devm_ptpool_create(struct device *dev,
					       const struct ptpool_config *config);

/**
 * ptpool_destroy() - Free a pool, and report and free any blocks still live.
 * @pool: The pool, which nobody else may be using; NULL or an ERR_PTR() is ignored.
 *
 * Context: Process context; sleeps.
 */
void ptpool_destroy(struct ptpool *pool);

/**
 * ptpool_alloc() - Allocate a block.
 * @pool: The pool.
 * @size: Bytes wanted.
 * @gfp: The caller's flags. Only a caller that cannot sleep may use the reserve.
 *
 * Context: Any context; sleeps if @gfp allows it.
 * Return: The block, NULL on failure, or ZERO_SIZE_PTR if @size is 0.
 */
void *__must_check ptpool_alloc(struct ptpool *pool, size_t size, gfp_t gfp) __malloc;

/**
 * ptpool_zalloc() - Allocate a zeroed block.
 * @pool: The pool.
 * @size: Bytes wanted.
 * @gfp: The caller's flags.
 *
 * Context: Any context; sleeps if @gfp allows it.
 * Return: As for ptpool_alloc().
 */
void *__must_check ptpool_zalloc(struct ptpool *pool, size_t size, gfp_t gfp) __malloc;

/**
 * ptpool_calloc() - Allocate a zeroed array.
 * @pool: The pool.
 * @n: The number of elements.
 * @size: The size of one.
 * @gfp: The caller's flags.
 *
 * Context: Any context; sleeps if @gfp allows it.
 * Return: As for ptpool_alloc(); NULL if the product overflows.
 */
void *__must_check ptpool_calloc(struct ptpool *pool, size_t n, size_t size, gfp_t gfp) __malloc;

/**
 * ptpool_alloc_aligned() - Allocate a block at a multiple of a power of two.
 * @pool: The pool.
 * @size: Bytes wanted.
 * @align: The alignment. ptpool_realloc() does not keep it if the block moves.
 * @gfp: The caller's flags.
 *
 * Context: Any context; sleeps if @gfp allows it.
 * Return: As for ptpool_alloc(); NULL if @align is not a power of two.
 */
void *__must_check ptpool_alloc_aligned(struct ptpool *pool, size_t size, size_t align,
					gfp_t gfp) __malloc;

/**
 * ptpool_realloc() - Resize a block, in place where that is possible.
 * @pool: The pool.
 * @ptr: The block, or NULL to allocate one.
 * @size: The new size; 0 frees the block.
 * @gfp: The caller's flags. As with krealloc(), __GFP_ZERO zeroes the new bytes
 *	only if every earlier call for this block had it too.
 *
 * Shrinking never fails and never moves the block.
 *
 * Context: Any context; sleeps if @gfp allows it.
 * Return: The block, ZERO_SIZE_PTR if @size is 0, or NULL with @ptr left intact.
 */
void *__must_check ptpool_realloc(struct ptpool *pool, void *ptr, size_t size, gfp_t gfp);

/**
 * ptpool_free() - Free a block.
 * @pool: The pool that it came from.
 * @ptr: The block; NULL and ZERO_SIZE_PTR are ignored. Anything else that is not
 *	a live block of @pool is reported and refused.
 *
 * Context: Any context; never sleeps.
 */
void ptpool_free(struct ptpool *pool, void *ptr);

/**
 * ptpool_usable_size() - Tell how many bytes of a block may be used.
 * @pool: The pool.
 * @ptr: The block.
 *
 * Context: Any context.
 * Return: At least the size that was asked for; 0 if @ptr is not a live block.
 */
size_t ptpool_usable_size(struct ptpool *pool, const void *ptr);

/**
 * ptpool_trim() - Empty the caches and give back every empty heap.
 * @pool: The pool. Its reserve keeps its size.
 *
 * Context: Process context; sleeps.
 * Return: The bytes given back.
 */
size_t ptpool_trim(struct ptpool *pool);

/**
 * ptpool_check() - Verify every chunk and list of a pool, which may be in use.
 * @pool: The pool.
 *
 * Context: Process context; sleeps.
 * Return: 0 if it is sound; -EUCLEAN if it is damaged, or has set damage aside.
 */
int ptpool_check(struct ptpool *pool);

/**
 * ptpool_get_stats() - Read a pool's counters.
 * @pool: The pool.
 * @stats: Filled in. The sums are exact only while nobody is using the pool.
 *
 * Context: Any context.
 */
void ptpool_get_stats(struct ptpool *pool, struct ptpool_stats *stats);

/**
 * ptpool_fail_nth() - Make one allocation fail, to test an error path.
 * @pool: The pool.
 * @n: 1 for the next allocation, and so on; 0 cancels. Reallocations that grow a
 *	block count too.
 *
 * Context: Any context.
 */
void ptpool_fail_nth(struct ptpool *pool, unsigned int n);

#endif /* _LINUX_PTPOOL_H */
