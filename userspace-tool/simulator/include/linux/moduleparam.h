/* SPDX-License-Identifier: GPL-2.0 */
/* Parameters with functions of their own keep their defaults here. */
#ifndef SIMULATOR_LINUX_MODULEPARAM_H
#define SIMULATOR_LINUX_MODULEPARAM_H

#include <linux/mm.h>

struct kernel_param;

struct kernel_param_ops {
	int (*set)(const char *text, const struct kernel_param *param);
	void *get;
};

#define module_param_cb(name, ops, variable, mode) \
	static const void *const param_##name __maybe_unused = (ops)
#define param_get_ulong NULL
#define strim(text) (text)

#endif
