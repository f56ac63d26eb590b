/* SPDX-License-Identifier: GPL-2.0 */
/* Which addresses are a loaded module's code, and which are krealloc's. */
#ifndef PTPOOLCTL_CALLERS_H
#define PTPOOLCTL_CALLERS_H

#include "workload/kmem.h"

struct callers;

/* Exits with advice if the module is not loaded, or its addresses are hidden. */
struct callers *callers_new(const char *module);
void callers_free(struct callers *callers);
/* Catches up with modules that have come or gone. Returns false once its own module has gone. */
bool callers_update(struct callers *callers);
enum kmem_caller callers_find(const struct callers *callers, uint64_t address);

#endif
