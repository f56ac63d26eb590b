/* SPDX-License-Identifier: GPL-2.0 */
/* All that the core needs from the kernel. */
#ifndef PTPOOL_CORE_SEAM_H
#define PTPOOL_CORE_SEAM_H

#include <linux/bitops.h>
#include <linux/build_bug.h>
#include <linux/cache.h>
#include <linux/compiler.h>
#include <linux/container_of.h>
#include <linux/init.h>
#include <linux/kernel.h>
#include <linux/limits.h>
#include <linux/list.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/poison.h>
#include <linux/rculist.h>
#include <linux/string.h>
#include <linux/types.h>
#include <uapi/linux/ptpool.h>

#endif
