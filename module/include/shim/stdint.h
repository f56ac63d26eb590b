/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_SHIM_STDINT_H
#define PTPOOL_SHIM_STDINT_H

#include <linux/limits.h>
#include <linux/types.h>

#define INT8_MAX S8_MAX
#define INT16_MAX S16_MAX
#define INT32_MAX S32_MAX
#define INT64_MAX S64_MAX
#define UINT8_MAX U8_MAX
#define UINT16_MAX U16_MAX
#define UINT32_MAX U32_MAX
#define UINT64_MAX U64_MAX

#endif
