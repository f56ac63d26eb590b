/* SPDX-License-Identifier: GPL-2.0 */
/* Reading what a rig's pool has written to the kernel's log. */
#ifndef PTPOOL_KUNIT_LOG_H
#define PTPOOL_KUNIT_LOG_H

#include "rig.h"

void log_skip(struct rig *rig);
const char *log_next(struct rig *rig);
void log_await(struct rig *rig);
unsigned int log_count(struct rig *rig);
__printf(3, 4) void log_expect(struct rig *rig, const void *function, const char *format, ...);
void log_expect_end(struct rig *rig);

#endif
