/* SPDX-License-Identifier: GPL-2.0 */
/* Modules are built without the compiler's headers; the kernel's have the same names. */
#include <linux/stddef.h>
#include <linux/types.h>
