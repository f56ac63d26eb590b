/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the pages of a trace buffer into calls. */
#ifndef PTPOOLCTL_DECODER_H
#define PTPOOLCTL_DECODER_H

#include "recording.h"

#define EVENT_VERBS (VERB_TRIM + 1)

enum event_field {
	FIELD_HEAP,
	FIELD_OFFSET,
	FIELD_OLD_HEAP,
	FIELD_OLD_OFFSET,
	FIELD_SIZE,
	FIELD_ALIGN,
	FIELD_ATOMIC,
	FIELD_SITE,
	FIELD_KMALLOC_BYTES,
	FIELD_GFP,
	FIELDS,
};

/* The names of an allocator's tracepoints and of their fields; NULL for those that it lacks. */
struct trace_system {
	const char *name;
	const char *events[EVENT_VERBS];
	const char *fields[FIELDS];
};

extern const struct trace_system ptpool_events, kmem_events;

/* @big_endian is the kernel's byte order. These exit on errors. */
struct decoder *decoder_new(const struct trace_system *system, bool big_endian);
void decoder_free(struct decoder *decoder);
/* @text is the event's file "format". */
void decoder_add_format(struct decoder *decoder, enum verb verb, const char *text);
/* Appends a struct call to @calls for each event. */
void decoder_read_page(struct decoder *decoder, void *page, unsigned int cpu, GArray *calls);

#endif
