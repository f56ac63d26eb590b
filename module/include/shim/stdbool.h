/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_SHIM_STDBOOL_H
#define PTPOOL_SHIM_STDBOOL_H

#include "internal/base.h"

/* The kernel's are enumerators, which #if takes for 0. */
#define true 1
#define false 0
#define __bool_true_false_are_defined 1

#endif
