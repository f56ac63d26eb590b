// SPDX-License-Identifier: GPL-2.0
/* What the shim's headers would need kernel headers for, which they must not include. */
#include <linux/bug.h>
#include <linux/export.h>
#include <linux/gfp.h>

#include <shim/internal/exports.h>

#define FLAG_VALUE(flag) .of_##flag = (__force unsigned int)(flag),

const struct ptpool_shim_constants ptpool_shim_constants = { .page_size = PAGE_SIZE,
							     PTPOOL_SHIM_FLAGS(FLAG_VALUE) };
EXPORT_SYMBOL_GPL(ptpool_shim_constants);

void ptpool_shim_assert_failed(const char *file, int line, const char *condition)
{
	WARN(true, "%s:%d: assertion failed: %s\n", file, line, condition);
}
EXPORT_SYMBOL_GPL(ptpool_shim_assert_failed);
