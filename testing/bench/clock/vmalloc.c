// SPDX-License-Identifier: GPL-2.0
/* Linux's vmalloc. It tells KMSAN of each range that it maps, and that call is led to mapping.c. */
#include <linux/kmsan.h>

#include "mapping.h"

#define kmsan_vmap_pages_range_noflush mapping_mirror

#include <mm/vmalloc.c>
