/* SPDX-License-Identifier: GPL-2.0 */
/* Events carry heap+offset, never an address, so that they can be recorded and shared. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ptpool

#if !defined(PTPOOL_POOL_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define PTPOOL_POOL_TRACE_H

#include <linux/tracepoint.h>

#include "heap.h"

#ifndef PTPOOL_TRACE_PLACE
#define PTPOOL_TRACE_PLACE
static inline void ptpool_trace_place(struct pt_chunk *chunk, s64 *heap, u32 *offset)
{
	struct pt_place place = { .heap = -1 };

	if (chunk)
		place = pt_place_in(ptpool_heap_of(chunk), chunk);
	*heap = place.heap;
	*offset = place.offset;
}
#endif

/* clang-format off */
TRACE_EVENT(ptpool_alloc,
	TP_PROTO(const struct ptpool *pool, struct pt_chunk *chunk,
		 const struct ptpool_request *request),
	TP_ARGS(pool, chunk, request),
	TP_STRUCT__entry(__field(u64, pool)
			 __field(s64, heap)
			 __field(u64, size)
			 __field(u64, align)
			 __field(u32, offset)
			 __field(u32, atomic)),
	TP_fast_assign(__entry->pool = pool->id;
		       ptpool_trace_place(chunk, &__entry->heap, &__entry->offset);
		       __entry->size = request->size;
		       __entry->align = request->align;
		       __entry->atomic = !gfpflags_allow_blocking(request->gfp);),
	TP_printk("pool=%llu block=%lld+0x%x size=%llu align=%llu atomic=%u", __entry->pool,
		  __entry->heap, __entry->offset, __entry->size, __entry->align, __entry->atomic)
);

TRACE_EVENT(ptpool_realloc,
	TP_PROTO(const struct ptpool *pool, struct pt_chunk *old, struct pt_chunk *chunk,
		 const struct ptpool_request *request),
	TP_ARGS(pool, old, chunk, request),
	TP_STRUCT__entry(__field(u64, pool)
			 __field(s64, old_heap)
			 __field(s64, heap)
			 __field(u64, size)
			 __field(u32, old_offset)
			 __field(u32, offset)
			 __field(u32, atomic)),
	TP_fast_assign(__entry->pool = pool->id;
		       ptpool_trace_place(old, &__entry->old_heap, &__entry->old_offset);
		       ptpool_trace_place(chunk, &__entry->heap, &__entry->offset);
		       __entry->size = request->size;
		       __entry->atomic = !gfpflags_allow_blocking(request->gfp);),
	TP_printk("pool=%llu old=%lld+0x%x block=%lld+0x%x size=%llu atomic=%u", __entry->pool,
		  __entry->old_heap, __entry->old_offset, __entry->heap, __entry->offset,
		  __entry->size, __entry->atomic)
);

TRACE_EVENT(ptpool_free,
	TP_PROTO(const struct ptpool *pool, struct pt_chunk *chunk),
	TP_ARGS(pool, chunk),
	TP_STRUCT__entry(__field(u64, pool)
			 __field(s64, heap)
			 __field(u32, offset)),
	TP_fast_assign(__entry->pool = pool->id;
		       ptpool_trace_place(chunk, &__entry->heap, &__entry->offset);),
	TP_printk("pool=%llu block=%lld+0x%x", __entry->pool, __entry->heap, __entry->offset)
);

DECLARE_EVENT_CLASS(ptpool_heap,
	TP_PROTO(const struct ptpool *pool, const struct pt_heap *heap),
	TP_ARGS(pool, heap),
	TP_STRUCT__entry(__field(u64, pool)
			 __field(s64, heap)
			 __field(u64, size)
			 __field(u64, mapped)),
	TP_fast_assign(__entry->pool = pool->id;
		       __entry->heap = heap->id;
		       __entry->size = pt_heap_bytes(heap);
		       __entry->mapped = READ_ONCE(pool->mapped);),
	TP_printk("pool=%llu heap=%lld size=%llu mapped=%llu", __entry->pool, __entry->heap,
		  __entry->size, __entry->mapped)
);

DEFINE_EVENT(ptpool_heap, ptpool_grow,
	TP_PROTO(const struct ptpool *pool, const struct pt_heap *heap),
	TP_ARGS(pool, heap)
);

DEFINE_EVENT(ptpool_heap, ptpool_trim,
	TP_PROTO(const struct ptpool *pool, const struct pt_heap *heap),
	TP_ARGS(pool, heap)
);
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH pool
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
