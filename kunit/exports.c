// SPDX-License-Identifier: GPL-2.0
/* Linked into ptpool.ko by PTPOOL_TESTING=1, for the suites that look inside a pool. */
#include <linux/export.h>

#include "../module/pool/alloc.h"
#include "../module/pool/block.h"
#include "../module/pool/debug.h"
#include "../module/pool/drain.h"
#include "../module/pool/grow.h"

#define EXPORT_FOR_TESTS EXPORT_SYMBOL_GPL

EXPORT_FOR_TESTS(pt_bin_next);
EXPORT_FOR_TESTS(pt_alloc_classes);
EXPORT_FOR_TESTS(pt_free_classes);
EXPORT_FOR_TESTS(pt_walk_size);
EXPORT_FOR_TESTS(ptpool_arena_largest_free);
EXPORT_FOR_TESTS(ptpool_create_backed);
EXPORT_FOR_TESTS(ptpool_debug_record);
EXPORT_FOR_TESTS(ptpool_discard);
EXPORT_FOR_TESTS(ptpool_grow_by);
EXPORT_FOR_TESTS(ptpool_locate);
EXPORT_FOR_TESTS(ptpool_serve_alloc);
EXPORT_FOR_TESTS(ptpool_serve_free);
EXPORT_FOR_TESTS(ptpool_serve_realloc);
EXPORT_FOR_TESTS(ptpool_view_cache);
EXPORT_FOR_TESTS(ptpool_view_depot);
EXPORT_FOR_TESTS(ptpool_wake_worker);
EXPORT_FOR_TESTS(ptpool_walk);
