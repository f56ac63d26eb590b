/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Give this to the compiler with -include for a file that includes no kernel header.
 * It removes the macros that Kbuild puts into every file, and the few that the shim
 * otherwise keeps for kernel headers that may follow it.
 */
#ifndef PTPOOL_SHIM_LIBRARY_H
#define PTPOOL_SHIM_LIBRARY_H

#include "internal/base.h"

#undef ACCESS_PRIVATE
#undef GCC_VERSION
#undef IS_BUILTIN
#undef IS_ENABLED
#undef IS_MODULE
#undef IS_REACHABLE
#undef at_least
#undef auto
#undef fallthrough
#undef inline
#undef __inline__
#undef noinline
#undef noinstr
#undef notrace

#undef DECLARE_FLEX_ARRAY
#undef TRAILING_OVERLAP
#undef offsetofend
#undef sizeof_field
#undef struct_group
#undef struct_group_attr
#undef struct_group_tagged

#undef PHYS_ADDR_MAX
#undef RESOURCE_SIZE_MAX
#undef S8_MIN
#undef S8_MAX
#undef S16_MIN
#undef S16_MAX
#undef S32_MIN
#undef S32_MAX
#undef S64_MIN
#undef S64_MAX
#undef U8_MAX
#undef U16_MAX
#undef U32_MIN
#undef U32_MAX
#undef U64_MAX

#endif
