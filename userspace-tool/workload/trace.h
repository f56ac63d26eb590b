/* SPDX-License-Identifier: GPL-2.0 */
/* The kmalloc and kfree events in the text of ftrace, "perf script" or "trace-cmd report". */
#ifndef PTPOOLCTL_TRACE_H
#define PTPOOLCTL_TRACE_H

#include "kmem.h"
#include "support/message.h"

bool trace_recognises(const char *line);
/* The number of events that this line says were lost; 0 for most lines. */
uint64_t trace_lost_events(const char *line);
/* Takes @line apart in place and fills in a zeroed @event. Other lines leave it at VERB_NONE. */
bool trace_parse(char *line, struct kmem_event *event, struct problem *problem);

#endif
