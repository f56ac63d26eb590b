/* SPDX-License-Identifier: GPL-2.0 */
/* What shim_names.c offers to the shim's suite. It must include nothing. */
#ifndef PTPOOL_KUNIT_SHIM_H
#define PTPOOL_KUNIT_SHIM_H

int shim_names_least(int a, int b);
unsigned int shim_names_gfp(void);

#endif
