/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_PTPOOL_H
#define _LINUX_PTPOOL_H

/**
 * DOC: Private memory pools
 *
 * A pool hands out blocks of any size from vmalloc'd heaps, with ptmalloc's
 * algorithms in one arena per CPU. Blocks are virtually contiguous, 16-byte
 * aligned, and may be freed on any CPU. They are not kmalloc()'s: never pass one
 * to kfree(), kvfree() or virt_to_page(); use ptpool_kvfree(), and ptpool_to_sg() for DMA.
 *
 * "Any context" below means wherever kmalloc() may be called: never in an NMI,
 * and on PREEMPT_RT not in a hard interrupt or under a raw spinlock.
 *
 * The gfp flags say whether a call may sleep, and how it may reclaim if it maps
 * a heap. __GFP_ZERO and __GFP_NOWARN work as they do for kmalloc(). A caller
 * that may sleep and has __GFP_NOFAIL also gets the reserve, and then waits for a
 * free; only a request that can never fit is refused. __GFP_ACCOUNT and the zone
 * flags are ignored; %PTPOOL_ACCOUNT charges a whole pool. __GFP_MEMALLOC counts
 * only for a caller in reclaim that may sleep: it may then take a whole small heap
 * from the emergency pages, and not just the pages that its request needs.
 *
 * Define PTPOOL_ALLOC_SIZE before including this file to tell the compiler each
 * block's size, for FORTIFY_SOURCE and UBSAN. Code that does so may use only the
 * bytes that it asked for, whatever ptpool_usable_size() says.
 */

#include <linux/cleanup.h>
#include <linux/compiler.h>
#include <linux/err.h>
#include <linux/gfp.h>
#include <linux/overflow.h>
#include <linux/types.h>
#include <uapi/linux/ptpool.h>

struct device;
struct ptpool;
struct scatterlist;

/* A pool flag for drivers only: charge every heap to the creator's memory cgroup. */
#define PTPOOL_ACCOUNT (1U << 5)

#ifdef PTPOOL_ALLOC_SIZE
#define __ptpool_size(...) __realloc_size(__VA_ARGS__)
#else
#define __ptpool_size(...)
#endif

/**
 * struct ptpool_config - How to make a pool. Every zero field means the default.
 * @name: For debugfs and the log; shorter than %PTPOOL_NAME_MAX. It is copied,
 *	and gets a suffix if it is taken.
 * @reserve: Bytes mapped at creation, which serve callers that cannot sleep when
 *	no heap can be added.
 * @limit: The cap on mapped bytes, the reserve included; none by default.
 * @heap_size: The size of each heap, under 4 GiB. By default a heap's size
 *	follows the request, from 64 KiB up. Equal to @limit, it makes a fixed pool
 *	of one contiguous heap.
 * @arenas: At most this many arenas; by default one for each CPU.
 * @flags: %PTPOOL_CLASSIC, %PTPOOL_NO_FASTBINS, %PTPOOL_RED_ZONE,
 *	%PTPOOL_POISON, %PTPOOL_TRACK and %PTPOOL_ACCOUNT.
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
 * It first waits for the blocks that were given to ptpool_free_rcu().
 *
 * Context: Process context; sleeps.
 */
void ptpool_destroy(struct ptpool *pool);

/**
 * ptpool_reset() - Free every block of a pool at once, and report no leak.
 * @pool: The pool, which nobody else may be using.
 *
 * It first waits for the blocks that were given to ptpool_free_rcu(). The pool
 * keeps its settings and its reserve. The time taken follows the number of heaps,
 * not of blocks. A pointer from before the call is refused like any stale one.
 *
 * Context: Process context; sleeps.
 */
void ptpool_reset(struct ptpool *pool);

/**
 * ptpool_set_limits() - Change the reserve and the limit of a pool, which may be in use.
 * @pool: The pool.
 * @reserve: As in &struct ptpool_config; 0 for none.
 * @limit: As in &struct ptpool_config; 0 for none. A limit below what is mapped
 *	loses no block: it stops growth.
 *
 * Context: Process context; sleeps.
 * Return: 0; -EINVAL if @reserve is above @limit or either is out of range; -ENOMEM
 * if the reserve cannot be mapped. A failure changes nothing.
 */
int __must_check ptpool_set_limits(struct ptpool *pool, size_t reserve, size_t limit);

/**
 * ptpool_alloc() - Allocate a block.
 * @pool: The pool.
 * @size: Bytes wanted.
 * @gfp: The caller's flags.
 *
 * Context: Any context; sleeps if @gfp allows it.
 * Return: The block, NULL on failure, or ZERO_SIZE_PTR if @size is 0.
 */
void *__must_check ptpool_alloc(struct ptpool *pool, size_t size, gfp_t gfp) __malloc
	__ptpool_size(2);

/**
 * ptpool_zalloc() - Allocate a zeroed block.
 * @pool: The pool.
 * @size: Bytes wanted.
 * @gfp: The caller's flags.
 *
 * Context: Any context; sleeps if @gfp allows it.
 * Return: As for ptpool_alloc().
 */
void *__must_check ptpool_zalloc(struct ptpool *pool, size_t size, gfp_t gfp) __malloc
	__ptpool_size(2);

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
void *__must_check ptpool_calloc(struct ptpool *pool, size_t n, size_t size, gfp_t gfp) __malloc
	__ptpool_size(2, 3);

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
					gfp_t gfp) __malloc __ptpool_size(2);

/**
 * ptpool_alloc_node() - Allocate a block from the heaps of a NUMA node.
 * @pool: The pool.
 * @size: Bytes wanted.
 * @gfp: The caller's flags.
 * @node: The node, or %NUMA_NO_NODE for ptpool_alloc().
 *
 * As with kmalloc_node(), @node is a preference. The block comes from elsewhere if
 * that node is short of memory, or has no arena: one without CPUs has none, and nor
 * may others if the pool has fewer arenas than nodes. On a machine with several
 * nodes the call bypasses the cache.
 *
 * Context: Any context; sleeps if @gfp allows it.
 * Return: As for ptpool_alloc(); NULL if the machine cannot have such a node.
 */
void *__must_check ptpool_alloc_node(struct ptpool *pool, size_t size, gfp_t gfp, int node) __malloc
	__ptpool_size(2);

/**
 * ptpool_alloc_bulk() - Allocate many blocks of one size, or none.
 * @pool: The pool.
 * @size: Bytes wanted for each.
 * @gfp: The caller's flags.
 * @count: The number of blocks.
 * @blocks: Gets @count blocks, each as from ptpool_alloc(); or all NULL on failure.
 *
 * Context: Any context; sleeps if @gfp allows it.
 * Return: Whether it succeeded.
 */
bool __must_check ptpool_alloc_bulk(struct ptpool *pool, size_t size, gfp_t gfp, size_t count,
				    void **blocks);

/**
 * ptpool_alloc_for_dma() - Allocate a block that shares no cache line with anything else.
 * @pool: The pool.
 * @size: Bytes wanted.
 * @gfp: The caller's flags.
 *
 * The block is aligned and padded to whole cache lines, and to ARCH_DMA_MINALIGN.
 * ptpool_realloc() keeps neither. Its pages may lie anywhere, so map it through
 * ptpool_to_sg().
 *
 * Context: Any context; sleeps if @gfp allows it.
 * Return: As for ptpool_alloc().
 */
void *__must_check ptpool_alloc_for_dma(struct ptpool *pool, size_t size, gfp_t gfp) __malloc
	__ptpool_size(2);

/**
 * ptpool_to_sg() - Describe a range of a block in a scatterlist.
 * @pool: The pool.
 * @block: The start of a live block. It must not be freed or resized while a
 *	device is using the list, which holds no reference to its pages. If something
 *	else takes one, as a socket does in a zero-copy send, the block may be freed
 *	at once: its memory is not used again until that reference has gone.
 * @offset: Where the range starts in the block.
 * @len: Its length.
 * @sgl: A list from sg_init_table() or sg_alloc_table(), which may be used again.
 * @nents: The entries in @sgl. DIV_ROUND_UP(@len, PAGE_SIZE) + 1 is always enough.
 *
 * Physically adjacent pages share an entry of at most 64 KiB, which suits the
 * default of dma_get_max_seg_size() and fits in a bounce buffer.
 *
 * Context: Any context.
 * Return: The entries used, the last marked as the end, or 0 if @len is 0; -ERANGE
 * if the range passes the block's usable size; -ENOSPC if @nents is too few; -EINVAL
 * if @block is not a live block of @pool.
 */
int __must_check ptpool_to_sg(struct ptpool *pool, const void *block, size_t offset, size_t len,
			      struct scatterlist *sgl, unsigned int nents);

/**
 * ptpool_memdup() - Allocate a copy of some memory.
 * @pool: The pool.
 * @src: What to copy.
 * @size: Its size.
 * @gfp: The caller's flags.
 *
 * Context: Any context; sleeps if @gfp allows it.
 * Return: As for ptpool_alloc().
 */
void *__must_check ptpool_memdup(struct ptpool *pool, const void *src, size_t size, gfp_t gfp)
	__ptpool_size(3);

/**
 * ptpool_strdup() - Allocate a copy of a string.
 * @pool: The pool.
 * @s: The string, or NULL.
 * @gfp: The caller's flags.
 *
 * Context: Any context; sleeps if @gfp allows it.
 * Return: The copy; NULL on failure, or if @s is NULL.
 */
char *__must_check ptpool_strdup(struct ptpool *pool, const char *s, gfp_t gfp) __malloc;

/**
 * ptpool_asprintf() - Allocate a formatted string.
 * @pool: The pool.
 * @gfp: The caller's flags.
 * @fmt: The format, as for snprintf().
 * @...: Its arguments.
 *
 * Context: Any context; sleeps if @gfp allows it.
 * Return: The string, or NULL on failure.
 */
__printf(3, 4) char *__must_check ptpool_asprintf(struct ptpool *pool, gfp_t gfp, const char *fmt,
						  ...) __malloc;

/**
 * ptpool_memdup_user() - Allocate a copy of some user memory.
 * @pool: The pool.
 * @src: What to copy.
 * @size: Its size. Userspace may have chosen it, so a failure is counted but not logged.
 *
 * Context: Process context; sleeps.
 * Return: The block, ZERO_SIZE_PTR if @size is 0, or an ERR_PTR(): -ENOMEM or -EFAULT.
 */
void *__must_check ptpool_memdup_user(struct ptpool *pool, const void __user *src, size_t size)
	__ptpool_size(3);

/**
 * ptpool_copy_from_user() - Copy user memory into a block, within the block's bounds.
 * @pool: The pool.
 * @block: The start of a live block.
 * @offset: Where to write in the block.
 * @src: What to copy.
 * @len: Its length.
 *
 * Hardened usercopy sees only a whole heap, so it lets copy_from_user() run from
 * one block into the next.
 *
 * Context: Process context; sleeps.
 * Return: 0; -EFAULT, with the rest of the range zeroed; or, with nothing copied,
 * -ERANGE or -EINVAL as for ptpool_to_sg().
 */
int __must_check ptpool_copy_from_user(struct ptpool *pool, void *block, size_t offset,
				       const void __user *src, size_t len);

/**
 * ptpool_copy_to_user() - Copy from a block to user memory, within the block's bounds.
 * @pool: The pool.
 * @dst: Where to write.
 * @block: The start of a live block.
 * @offset: Where to read in the block.
 * @len: Bytes to copy.
 *
 * The bound is the usable size. Bytes that the caller has not written hold old data,
 * unless the block was zeroed.
 *
 * Context: Process context; sleeps.
 * Return: 0; -EFAULT; or, with nothing copied, -ERANGE or -EINVAL as for ptpool_to_sg().
 */
int __must_check ptpool_copy_to_user(struct ptpool *pool, void __user *dst, const void *block,
				     size_t offset, size_t len);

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
void *__must_check ptpool_realloc(struct ptpool *pool, void *ptr, size_t size, gfp_t gfp)
	__ptpool_size(3);

/**
 * ptpool_relocate() - Move a block, if that helps its heap to fall empty.
 * @pool: The pool.
 * @block: The block; NULL and ZERO_SIZE_PTR are ignored. Nothing else may use it
 *	during the call, and the caller must then update every pointer to it.
 *
 * To compact a pool, call this for every live block, twice over, and then call
 * ptpool_trim(). It never fails and never grows the pool. A block that moves is
 * aligned to 16 bytes, as after ptpool_realloc(). One stays where it is if it is in
 * the reserve, fills a heap of its own, or has pages that something else holds.
 *
 * Context: Any context; never sleeps. A call may walk all chunks of the block's
 * heap, with interrupts off for a few at a time.
 * Return: The block, moved or not. A bad pointer is reported, and returned.
 */
void *__must_check ptpool_relocate(struct ptpool *pool, void *block);

/**
 * ptpool_free() - Free a block.
 * @pool: The pool that it came from. It may be NULL if @ptr is ignored.
 * @ptr: The block; NULL and ZERO_SIZE_PTR are ignored. Anything else that is not
 *	a live block of @pool is reported and refused.
 *
 * Context: Any context; never sleeps.
 */
void ptpool_free(struct ptpool *pool, void *ptr);

/**
 * ptpool_free_bulk() - Free many blocks.
 * @pool: The pool that they came from.
 * @count: The number of blocks.
 * @blocks: Each as for ptpool_free(), and of any size. The array is not changed.
 *
 * Context: Any context; never sleeps.
 */
void ptpool_free_bulk(struct ptpool *pool, size_t count, void **blocks);

/**
 * ptpool_kvfree() - Free a block of any pool, or whatever kvfree() takes.
 * @ptr: The memory; NULL and ZERO_SIZE_PTR are ignored.
 *
 * Context: Any context for a pool's block; otherwise as for kvfree().
 */
void ptpool_kvfree(const void *ptr);

/**
 * ptpool_free_sensitive() - Zero all of a block, and free it.
 * @pool: The pool that it came from.
 * @ptr: As for ptpool_free(). A pointer that is refused is not written through.
 *
 * Bytes that an earlier ptpool_realloc() moved away from or cut off are not zeroed.
 *
 * Context: Any context; never sleeps.
 */
void ptpool_free_sensitive(struct ptpool *pool, void *ptr);

/* For ptpool_free_rcu() only. */
void ptpool_free_after_rcu(struct ptpool *pool, void *ptr, struct rcu_head *head);

/**
 * ptpool_free_rcu() - Free a block after an RCU grace period.
 * @pool: The pool that it came from.
 * @ptr: A typed pointer to the block; NULL is ignored.
 * @field: The name of a &struct rcu_head in *@ptr.
 *
 * ptpool_destroy() and ptpool_reset() wait for the free, so a driver needs no
 * rcu_barrier() for it.
 *
 * Context: Any context; never sleeps.
 */
#define ptpool_free_rcu(pool, ptr, field)                                                    \
	do {                                                                                 \
		typeof(ptr) __ptpool_block = (ptr);                                          \
                                                                                             \
		if (__ptpool_block)                                                          \
			ptpool_free_after_rcu(pool, __ptpool_block, &__ptpool_block->field); \
	} while (0)

/**
 * ptpool_of() - Find the pool that an address belongs to.
 * @ptr: Any address. It is never read.
 *
 * The cost does not grow with the number of pools. The caller must know that the
 * pool is not being destroyed, as the owner of a live block does.
 *
 * Context: Any context.
 * Return: The pool that has @ptr in one of its heaps, or NULL. That does not say
 * that @ptr is a live block.
 */
struct ptpool *ptpool_of(const void *ptr);

/* "void *block __free(ptpool) = ..." frees the block at the end of its scope. */
DEFINE_FREE(ptpool, void *, if (!IS_ERR_OR_NULL(_T)) ptpool_free(ptpool_of(_T), _T))

/**
 * ptpool_usable_size() - Tell how many bytes of a block may be used.
 * @pool: The pool.
 * @ptr: The block.
 *
 * A default pool may round a request of over 1 KiB up by as much as an eighth, which shows here.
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
 * ptpool_mapped() - Tell how many bytes a pool's heaps have, the reserve included.
 * @pool: The pool.
 *
 * Context: Any context. It is one load, and takes no lock.
 * Return: The counter that ptpool_get_stats() calls mapped.
 */
size_t ptpool_mapped(const struct ptpool *pool);

/**
 * ptpool_fail_nth() - Make one allocation fail, to test an error path.
 * @pool: The pool.
 * @n: 1 for the next allocation, and so on; 0 cancels. Reallocations that grow a
 *	block count too; calls with __GFP_NOFAIL do not.
 *
 * Context: Any context.
 */
void ptpool_fail_nth(struct ptpool *pool, unsigned int n);

#endif /* _LINUX_PTPOOL_H */
