/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the shim's text functions take from the kernel. The native tests replace this file,
 * and so compare the real sources with glibc.
 */
#ifndef PTPOOL_LIB_SHIM_KERNEL_H
#define PTPOOL_LIB_SHIM_KERNEL_H

#include <linux/ctype.h>
#include <linux/errno.h>
#include <linux/export.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/overflow.h>
#include <linux/printk.h>
#include <linux/string.h>

#endif
