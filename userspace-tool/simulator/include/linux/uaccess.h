/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_UACCESS_H
#define SIMULATOR_LINUX_UACCESS_H

/* Both sides of the boundary are this process, so no copy can fault. */
#include <linux/ioctl.h>
#include <linux/kernel.h>

#define u64_to_user_ptr(address) ((void *)(uintptr_t)(address))
#define access_ok(address, bytes) true
#define copy_to_user(to, from, bytes) (memcpy(to, from, bytes), 0)
#define copy_from_user copy_to_user
#define __copy_from_user copy_to_user
#define clear_user(to, bytes) (memset(to, 0, bytes), 0)
#define put_user(value, to) (*(to) = (value), 0)

static inline int copy_struct_from_user(void *to, size_t size, const void *from, size_t given)
{
	if (given > size && memchr_inv(from + size, 0, given - size))
		return -E2BIG;
	memset(to, 0, size);
	memcpy(to, from, min(size, given));
	return 0;
}

#endif
