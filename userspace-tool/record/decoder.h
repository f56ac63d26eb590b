/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the pages of a trace buffer into calls. */
#ifndef PTPOOLCTL_DECODER_H
#define PTPOOLCTL_DECODER_H

#include "recording.h"

#define TRACE_SYSTEM "ptpool"

#define EVENT_VERBS (VERB_TRIM + 1)

/* The tracepoint of each verb, or NULL. */
extern const char *const event_names[EVENT_VERBS];

/* @big_endian is the kernel's byte order. These exit on errors. */
struct decoder *decoder_new(bool big_endian);
void decoder_free(struct decoder *decoder);
/* @text is the event's file "format". */
void decoder_add_format(struct decoder *decoder, enum verb verb, const char *text);
/* Appends a struct call to @calls for each event. */
void decoder_read_page(struct decoder *decoder, void *page, unsigned int cpu, GArray *calls);

#endif
