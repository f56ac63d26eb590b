/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_MODULE_H
#define SIMULATOR_LINUX_MODULE_H

#include <linux/list.h>

#define EXPORT_SYMBOL_GPL(symbol) extern typeof(symbol) symbol
#define MODULE_PARM_DESC(name, text) static_assert(sizeof(text))

struct sim_param {
	const char *name;
	void *value;
	struct sim_param *next;
};

extern struct sim_param *sim_params;

#define module_param(name, type, mode) module_param_named(name, name, type, mode)
#define module_param_named(key, variable, type, mode)                              \
	static struct sim_param param_##key;                                       \
	static void __attribute__((__constructor__)) register_##key(void)          \
	{                                                                          \
		param_##key = (struct sim_param){ #key, &(variable), sim_params }; \
		sim_params = &param_##key;                                         \
	}                                                                          \
	static_assert(mode)

#endif
