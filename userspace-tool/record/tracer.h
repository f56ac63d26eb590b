/* SPDX-License-Identifier: GPL-2.0 */
/* Reads an allocator's tracepoints through a tracefs instance of its own. */
#ifndef PTPOOLCTL_TRACER_H
#define PTPOOLCTL_TRACER_H

#include "decoder.h"

struct tracer;

/*
 * @filter is in tracefs's syntax, or NULL. Exits with advice if it cannot start. The instance is
 * removed however the process exits.
 */
struct tracer *tracer_start(const struct trace_system *system, const char *filter,
			    uint64_t buffer_bytes);
/* Passes on the calls whose order is certain by now. Returns how many events it read. */
size_t tracer_poll(struct tracer *tracer, struct recording *recording);
/* Passes on the rest, and returns the number of events that the kernel had to drop. */
uint64_t tracer_finish(struct tracer *tracer, struct recording *recording);

#endif
