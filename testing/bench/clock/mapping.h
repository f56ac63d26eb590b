/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_CLOCK_MAPPING_H
#define BENCH_CLOCK_MAPPING_H

#include <linux/mm_types.h>

void mapping_init(void);
int mapping_mirror(unsigned long start, unsigned long end, pgprot_t prot, struct page **pages,
		   unsigned int shift, gfp_t gfp);
unsigned long mapping_count(void);

#endif
