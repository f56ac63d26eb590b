/* SPDX-License-Identifier: GPL-2.0 */
/* Libraries include it even when they are configured without system calls, which a module lacks. */
#include "internal/base.h"
