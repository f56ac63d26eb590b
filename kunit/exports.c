// SPDX-License-Identifier: GPL-2.0
/* Internals for the tests. Linked into ptpool.ko, and only with PTPOOL_TESTING=1. */
#include <linux/export.h>

#include "../module/pool/alloc.h"

EXPORT_SYMBOL_GPL(ptpool_create_backed);
EXPORT_SYMBOL_GPL(ptpool_vmalloc_backing);
EXPORT_SYMBOL_GPL(ptpool_serve_alloc);
EXPORT_SYMBOL_GPL(ptpool_serve_realloc);
EXPORT_SYMBOL_GPL(ptpool_serve_free);
