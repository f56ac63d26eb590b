/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the machine on which Linux's allocators run. */
#ifndef BENCH_CLOCK_MACHINE_H
#define BENCH_CLOCK_MACHINE_H

#include <linux/jump_label.h>
#include <linux/mm_types.h>
#include <linux/sizes.h>

#include "clock.h"

/* The kernel's address ranges, moved to where a process can have them. */
#define DIRECT_MAP_BASE (1UL << 40)
#define VMEMMAP_BASE (2UL << 40)
#define PERCPU_AREA_BASE (3UL << 40)
#define VMALLOC_AREA_BASE (4UL << 40)

/* From kernel.ld. */
extern u8 clock_text_start[], clock_code_end[];
extern char clock_percpu_start[], clock_percpu_end[];
extern struct jump_entry clock_jumps_start[], clock_jumps_end[];
extern struct alt_instr clock_alternatives_start[], clock_alternatives_end[];

/* Linux declares these in headers that only mm/ can include, or in none. */
extern struct static_key deferred_pages, check_pages_enabled;
int init_per_zone_wmark_min(void);
void sparse_init(void);

void patch_text(void);

void cpus_init(void);
void cpu_enter(int cpu);
void cpu_poll(void);

u64 timer_now(void);
void timer_pause(void);
void timer_resume(void);

void work_run_due(void);

void clock_stop_at_call(const char *name) __noreturn;

#endif
