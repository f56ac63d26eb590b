/* SPDX-License-Identifier: GPL-2.0 */
/* As in the kernel, this brings in nearly everything. Headers with nothing of their own name it. */
#ifndef SIMULATOR_LINUX_MM_H
#define SIMULATOR_LINUX_MM_H

#include <unistd.h>

#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/rcupdate.h>
#include <linux/shrinker.h>
#include <linux/slab.h>
#include <linux/wait.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#define PAGE_SHIFT 12
#define PAGE_SIZE (1UL << PAGE_SHIFT)
#define PAGE_MASK (~(PAGE_SIZE - 1))
#define PAGE_ALIGN(x) ALIGN(x, PAGE_SIZE)

/* The default of device_limit is a quarter of this, and so half of the real machine's memory. */
#define totalram_pages() (2ULL * sysconf(_SC_PHYS_PAGES) * getpagesize() / PAGE_SIZE)

extern bool sim_init_on_alloc, sim_init_on_free;

#define want_init_on_alloc(gfp) (sim_init_on_alloc || ((gfp) & __GFP_ZERO))
#define want_init_on_free() (+sim_init_on_free)

/* Whole pages, which are counted and can be made to fail. Return: NULL on failure. */
void *sim_map_pages(size_t bytes, gfp_t gfp);
void sim_unmap_pages(void *memory, size_t bytes);

/* Does nothing. A test can take its place, and see each object come and go. */
void sim_kmemleak(const void *start, size_t bytes);

/* There are no cgroups, no devices, no KASAN and no stack traces. */
struct mem_cgroup;

static inline struct mem_cgroup *set_active_memcg(struct mem_cgroup *memcg)
{
	return NULL;
}

#define dev_name(dev) ((const char *)"device")
#define devm_add_action_or_reset(dev, action, data) ((action)(data), -ENODEV)

#define kasan_disable_current() ((void)0)
#define kasan_enable_current() ((void)0)
#define kmemleak_alloc(start, bytes, references, gfp) sim_kmemleak(start, bytes)
#define kmemleak_free(start) sim_kmemleak(start, 0)
#define kmemleak_ignore(start) ((void)0)
#define kmemleak_no_scan(start) ((void)0)
#define kmsan_poison_memory(start, bytes, gfp) ((void)0)

#define CONFIG_STACKDEPOT 1
typedef u32 depot_stack_handle_t;
#define stack_depot_init() 0
#define stack_trace_save(frames, most, skip) ((frames)[0] = 0)
#define stack_depot_save(frames, count, gfp) 0
#define stack_depot_fetch(stack, frames) (*(frames) = NULL, 0)

#endif
