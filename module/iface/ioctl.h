/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_IFACE_IOCTL_H
#define PTPOOL_IFACE_IOCTL_H

#include "ops.h"

int ptpool_ioctl(struct ptpool_file *file, unsigned int command, void __user *arg);

#endif
