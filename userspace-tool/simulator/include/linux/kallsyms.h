/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_KALLSYMS_H
#define SIMULATOR_LINUX_KALLSYMS_H

/* There are no stack traces here. */
#define KSYM_SYMBOL_LEN 1
#define sprint_symbol(buffer, address) 0

#endif
