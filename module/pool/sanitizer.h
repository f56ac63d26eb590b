/* SPDX-License-Identifier: GPL-2.0 */
/*
 * KASAN, KMSAN and kmemleak hooks. Only the bytes that a caller has asked for are accessible,
 * and they count as uninitialised until it writes them. The files that touch the
 * rest are built without checks (see Kbuild).
 * To kmemleak each live block is an object, and a heap is none.
 */
#ifndef PTPOOL_POOL_SANITIZER_H
#define PTPOOL_POOL_SANITIZER_H

#include <linux/kasan.h>
#include <linux/kmemleak.h>
#include <linux/kmsan-checks.h>
#include <linux/math.h>
#include <linux/mm.h>
#include <linux/types.h>

/* The shadow values by which KASAN names a fault. */
#define PTPOOL_SHADOW_FREED 0xff /* use-after-free */
#define PTPOOL_SHADOW_OUT_OF_BOUNDS 0xf8 /* vmalloc-out-of-bounds */
#define PTPOOL_SHADOW_GRANULE 8

/*
 * Bytes that are mapped ahead of a heap. A report prints the shadow around the faulting
 * address, and would oops on a heap's first blocks if that before them did not exist.
 */
#define PTPOOL_KASAN_LEAD (IS_ENABLED(CONFIG_KASAN_VMALLOC) ? PAGE_SIZE : 0)

#if defined(CONFIG_KASAN_GENERIC) && defined(CONFIG_KASAN_VMALLOC)
/* Exported, but declared only in mm/kasan/kasan.h. */
void kasan_poison(const void *addr, size_t size, u8 value, bool init);

static inline void ptpool_set_shadow(const void *start, size_t bytes, u8 value)
{
	kasan_poison(start, bytes, value, false);
}

/* Return: how many of a live block's @usable bytes its owner may touch. */
static inline size_t ptpool_kasan_size(const void *block, size_t usable)
{
	const u8 *shadow = kasan_mem_to_shadow(block);
	size_t size = 0;

	for (; size < usable && !*shadow; shadow++)
		size += PTPOOL_SHADOW_GRANULE;
	return size < usable && *shadow < PTPOOL_SHADOW_GRANULE ? size + *shadow : size;
}
#else
static inline void ptpool_set_shadow(const void *start, size_t bytes, u8 value)
{
}

static inline size_t ptpool_kasan_size(const void *block, size_t usable)
{
	return usable;
}
#endif

static inline void ptpool_kmemleak_alloc(const void *block, size_t usable, gfp_t gfp)
{
	kmemleak_alloc(block, usable, 1, gfp & ~__GFP_NOFAIL);
}

static inline void ptpool_kmemleak_free(const void *block)
{
	kmemleak_free(block);
}

static inline void ptpool_kmsan_uninit(const void *start, size_t bytes)
{
	kmsan_poison_memory(start, bytes, GFP_NOWAIT | __GFP_NOWARN);
}

static inline void ptpool_kasan_allow(const void *start, size_t bytes)
{
	ptpool_set_shadow(start, bytes, 0);
}

static inline void ptpool_kasan_fence_off(const void *start, size_t bytes)
{
	ptpool_set_shadow(start, bytes, PTPOOL_SHADOW_OUT_OF_BOUNDS);
}

static inline void ptpool_kasan_freed(const void *start, size_t bytes)
{
	ptpool_set_shadow(start, bytes, PTPOOL_SHADOW_FREED);
}

/* Allow @size of a block's @usable bytes, and fence off the rest and the headers around. */
static inline void ptpool_kasan_live(const void *block, size_t size, size_t usable)
{
	size_t whole = round_down(size, PTPOOL_SHADOW_GRANULE);

	ptpool_kasan_fence_off(block - PTPOOL_SHADOW_GRANULE, PTPOOL_SHADOW_GRANULE);
	ptpool_kasan_allow(block, whole);
	ptpool_kasan_fence_off(block + whole, usable - whole + PTPOOL_SHADOW_GRANULE);
	if (size > whole)
		ptpool_set_shadow(block + whole, PTPOOL_SHADOW_GRANULE, size - whole);
}

#endif
