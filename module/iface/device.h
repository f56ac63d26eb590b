/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_IFACE_DEVICE_H
#define PTPOOL_IFACE_DEVICE_H

int ptpool_device_init(void);
void ptpool_device_exit(void);

#endif
