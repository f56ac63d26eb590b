// SPDX-License-Identifier: GPL-2.0
/* A machine of one node, on which Linux's own code starts its allocators. */
#include <linux/cacheinfo.h>
#include <linux/memblock.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "machine.h"
#include "mapping.h"

/* All memory lies above 4 GiB, in ZONE_NORMAL. */
#define RAM_START SZ_4G
#define RAM_USUAL SZ_4G
/* What one root of memory sections can describe. */
#define RAM_MOST (SZ_16G - RAM_START)

unsigned long page_offset_base = DIRECT_MAP_BASE, vmemmap_base = VMEMMAP_BASE;
struct pglist_data *node_data[MAX_NUMNODES] = { &(struct pglist_data){} };
struct mem_section **mem_section;
enum system_states system_state;
/* This keeps the initialisation of the pages from being deferred. */
bool early_page_ext = true;

void arch_zone_limits_init(unsigned long *max_zone_pfns)
{
	max_zone_pfns[ZONE_NORMAL] = max_pfn;
	max_zone_pfns[ZONE_DMA32] = PHYS_PFN(RAM_START);
}

void sparse_init(void)
{
	static struct mem_section sections[SECTIONS_PER_ROOT], *roots[] = { sections };

	for (unsigned long pfn = PHYS_PFN(RAM_START); pfn < max_pfn; pfn += PAGES_PER_SECTION) {
		struct mem_section *section = &sections[pfn_to_section_nr(pfn)];

		section->section_mem_map = vmemmap_base | SECTION_MARKED_PRESENT |
					   SECTION_HAS_MEM_MAP | SECTION_IS_ONLINE |
					   SECTION_IS_EARLY;
		section->usage = memblock_alloc(SZ_512, SMP_CACHE_BYTES);
	}
	mem_section = roots;
}

/* A core's share of the last cache, as on most servers. It tunes the per-CPU page lists. */
struct cpu_cacheinfo *get_cpu_cacheinfo(unsigned int cpu)
{
	static struct cpu_cacheinfo info = { .per_cpu_data_slice_size = SZ_4M };

	return &info;
}

static noinline void start_linux(unsigned long ram, bool zeroed)
{
	node_possible_map = node_online_map;
	max_pfn = PHYS_PFN(RAM_START + ram);
	max_low_pfn = max_pfn;
	memblock_add_node(RAM_START, ram, 0, MEMBLOCK_NONE);
	mm_core_init_early();
	mm_core_init();
	radix_tree_init();
	kmem_cache_init_late();
	setup_per_cpu_pageset();
	static_key_disable(&deferred_pages);
	system_state = SYSTEM_RUNNING;
	init_per_zone_wmark_min();
	for (int cpu = 0; cpu < CLOCK_CPUS; cpu++)
		setup_pcp_cacheinfo(cpu);
	if (!zeroed) {
		static_key_disable(&init_on_alloc.key);
		static_key_disable(&check_pages_enabled);
	}
}

/* The stack protector's canary is a per-CPU variable, and GS changes in here. */
__no_stack_protector void clock_boot(const struct clock_job *job)
{
	unsigned long ram = job->live_bytes > RAM_USUAL / 8 ? RAM_MOST : RAM_USUAL;

	patch_text();
	host_map(page_offset_base + RAM_START, ram, true);
	host_map(vmemmap_base, PHYS_PFN(RAM_START + ram) * sizeof(struct page), true);
	mapping_init();
	cpus_init();
	cpu_enter(0);
	start_linux(ram, job->zeroed);
	if (init_module())
		host_die("cannot start ptpool");
}
