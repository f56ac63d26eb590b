// SPDX-License-Identifier: GPL-2.0
/* Linked into ptpool.ko by PTPOOL_TESTING=1, for the suites that look inside a pool. */
#include <linux/export.h>

#include "../module/pool/alloc.h"
#include "../module/pool/block.h"
#include "../module/pool/cache.h"
#include "../module/pool/debug.h"

EXPORT_SYMBOL_GPL(pt_bin_next);
EXPORT_SYMBOL_GPL(pt_walk_size);
EXPORT_SYMBOL_GPL(ptpool_cache_view);
EXPORT_SYMBOL_GPL(ptpool_create_backed);
EXPORT_SYMBOL_GPL(ptpool_debug_record);
EXPORT_SYMBOL_GPL(ptpool_discard);
EXPORT_SYMBOL_GPL(ptpool_locate);
EXPORT_SYMBOL_GPL(ptpool_serve_alloc);
EXPORT_SYMBOL_GPL(ptpool_serve_free);
EXPORT_SYMBOL_GPL(ptpool_serve_realloc);
EXPORT_SYMBOL_GPL(ptpool_stack_frames);
EXPORT_SYMBOL_GPL(ptpool_vmalloc_backing);
