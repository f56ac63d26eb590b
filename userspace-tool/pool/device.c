// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"
#include "support/message.h"

#define DEVICE "/dev/ptpool"

const char module_missing[] =
	"the ptpool module is not loaded; as root, run 'modprobe ptpool' or 'insmod ptpool.ko'";

bool module_is_loaded(void)
{
	return !access("/sys/module/ptpool", F_OK);
}

static _Noreturn void die_opening(int error)
{
	if (error == EACCES || error == EPERM)
		die("no permission to open " DEVICE "; run as root, for example with sudo");
	if (!module_is_loaded())
		die("%s", module_missing);
	if (error == ENOENT)
		die("the module is loaded but " DEVICE
		    " is missing; mount devtmpfs on /dev, or pass the device to this container");
	die("cannot open " DEVICE ": %s", strerror(error));
}

static const char *configure_strerror(int error)
{
	switch (error) {
	case EINVAL:
		return "the module refuses these settings; see 'POOL OPTIONS' in ptpoolctl(1)";
	case EOPNOTSUPP:
		return "this kernel lacks what an option needs; --track needs CONFIG_STACKDEPOT";
	default:
		return device_strerror(error);
	}
}

int device_open(struct ptpool_ioc_config *config)
{
	int device = open(DEVICE, O_RDWR | O_CLOEXEC);

	if (device < 0)
		die_opening(errno);
	if (ioctl(device, PTPOOL_IOC_CONFIGURE, config))
		die("cannot create the pool: %s", configure_strerror(errno));
	return device;
}

int device_call(int device, struct ptpool_ioc_op *call)
{
	return ioctl(device, PTPOOL_IOC_OP, call) ? errno : 0;
}

int device_batch(int device, struct ptpool_ioc_op *calls, unsigned int count, unsigned int *done)
{
	struct ptpool_ioc_batch batch = {
		.ops = (uintptr_t)calls,
		.count = count,
		.op_size = sizeof(*calls),
	};
	int error = ioctl(device, PTPOOL_IOC_BATCH, &batch) ? errno : 0;

	*done = batch.done;
	return error;
}

void device_stats(int device, struct ptpool_stats *stats)
{
	if (ioctl(device, PTPOOL_IOC_STATS, stats))
		die("cannot read the pool's counters: %s", strerror(errno));
}

const char *device_strerror(int error)
{
	switch (error) {
	case EFBIG:
		return "that is above the pool's largest request";
	case ENOSPC:
		return "the pool's limit is reached";
	case EDQUOT:
		return "the cap on all open pools is reached; raise /sys/module/ptpool/parameters/device_limit";
	case EAGAIN:
		return "the reserve has no room for this atomic request";
	case ENOMEM:
		return "the kernel or the cgroup is out of memory";
	case EUCLEAN:
		return "the pool is damaged; see dmesg";
	default:
		return strerror(error);
	}
}
