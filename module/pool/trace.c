// SPDX-License-Identifier: GPL-2.0
/* First, so that no other header's events are defined along with ours. */
#include "heap.h"

#define CREATE_TRACE_POINTS
#include "trace.h"
