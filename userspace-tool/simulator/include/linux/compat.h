/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_COMPAT_H
#define SIMULATOR_LINUX_COMPAT_H

#define compat_ptr_ioctl NULL

#endif
