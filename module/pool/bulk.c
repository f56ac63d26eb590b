// SPDX-License-Identifier: GPL-2.0
/* Many blocks in one call. The cache is locked once for each batch of them. */
#include "alloc.h"
#include "free.h"

/* Return: how many of @count blocks this CPU's cache had. */
static size_t pop_blocks(struct ptpool *pool, size_t size, size_t count, void **blocks)
{
	struct ptpool_cpu *local = get_cpu_ptr(pool->cpus);
	struct ptpool_cache *cache = ptpool_cache_trylock(local);
	size_t done = 0;

	if (likely(cache)) {
		for (; done < count; done++) {
			struct pt_chunk *chunk = ptpool_magazine_pop(pool, cache, size);

			if (!chunk)
				break;
			blocks[done] = pt_chunk_block(chunk);
		}
		ptpool_cache_unlock(local);
	}
	put_cpu_ptr(pool->cpus);
	return done;
}

/*
 * Cache up to @count blocks. One that is claimed but finds no room ends that, and is left in
 * @overflow. Return: how many have been dealt with.
 */
static size_t push_blocks(struct ptpool *pool, size_t count, void **blocks,
			  struct pt_chunk **overflow)
{
	struct ptpool_cpu *local = get_cpu_ptr(pool->cpus);
	struct ptpool_cache *cache = ptpool_cache_trylock(local);
	size_t done = 0;

	if (likely(cache)) {
		while (done < count) {
			struct pt_chunk *chunk = pt_block_chunk(blocks[done]);
			size_t size = ptpool_claim_for_cache(pool, chunk);

			if (!size)
				break;
			done++;
			if (unlikely(!ptpool_magazine_push(cache, chunk, size))) {
				*overflow = chunk;
				break;
			}
		}
		ptpool_cache_unlock(local);
	}
	put_cpu_ptr(pool->cpus);
	return done;
}

void ptpool_free_bulk(struct ptpool *pool, size_t count, void **blocks)
{
	for (size_t done = 0; done < count;) {
		struct pt_chunk *overflow = NULL;
		size_t pushed = 0;

		if (ptpool_may_free_fast(pool))
			pushed = push_blocks(pool, min_t(size_t, count - done, PT_BATCH),
					     blocks + done, &overflow);
		if (overflow)
			ptpool_free_overflowed(overflow, _RET_IP_);
		if (!pushed)
			ptpool_free_missed(pool, pt_block_chunk(blocks[done]), _RET_IP_);
		done += pushed ?: 1;
	}
}
EXPORT_SYMBOL_GPL(ptpool_free_bulk);

bool ptpool_alloc_bulk(struct ptpool *pool, size_t size, gfp_t gfp, size_t count, void **blocks)
{
	ptpool_might_alloc(gfp);
	for (size_t done = 0; done < count;) {
		size_t popped = 0;

		if (ptpool_may_alloc_fast(pool, size))
			popped = pop_blocks(pool, size, min_t(size_t, count - done, PT_BATCH),
					    blocks + done);
		for (size_t i = 0; ptpool_has_hooks(gfp) && i < popped; i++)
			ptpool_alloc_hooks(pt_block_chunk(blocks[done + i]), size, gfp);
		if (!popped)
			blocks[done] = ptpool_alloc_missed(pool, size, gfp, _RET_IP_);
		if (!blocks[done]) {
			ptpool_free_bulk(pool, done, blocks);
			memset(blocks, 0, count * sizeof(*blocks));
			return false;
		}
		done += popped ?: 1;
	}
	return true;
}
EXPORT_SYMBOL_GPL(ptpool_alloc_bulk);
