/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Libraries include it even when they are configured without wide-string functions,
 * which a module lacks.
 */
#include "stddef.h"
