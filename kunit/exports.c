// SPDX-License-Identifier: GPL-2.0
/* Linked into ptpool.ko by PTPOOL_TESTING=1, for support/inside.c and the scenes. */
#include <linux/export.h>

#include "../module/pool/alloc.h"
#include "../module/pool/debug.h"
#include "../module/pool/free.h"
#include "../module/pool/internal.h"

#define EXPORT_FOR_TESTS EXPORT_SYMBOL_GPL

EXPORT_FOR_TESTS(pt_bin_next);
EXPORT_FOR_TESTS(pt_walk_size);
EXPORT_FOR_TESTS(ptpool_create_backed);
EXPORT_FOR_TESTS(ptpool_debug_record);
EXPORT_FOR_TESTS(ptpool_discard);
EXPORT_FOR_TESTS(ptpool_get_settled_stats);
EXPORT_FOR_TESTS(ptpool_locate);
EXPORT_FOR_TESTS(ptpool_serve_alloc);
EXPORT_FOR_TESTS(ptpool_serve_free);
EXPORT_FOR_TESTS(ptpool_serve_realloc);
