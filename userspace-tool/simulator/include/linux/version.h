/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_VERSION_H
#define SIMULATOR_LINUX_VERSION_H

#define KERNEL_VERSION(major, minor, patch) (((major) << 16) + ((minor) << 8) + (patch))
#define LINUX_VERSION_CODE KERNEL_VERSION(7, 3, 0)

#endif
