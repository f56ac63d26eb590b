// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"
#include "simulator/simulator.h"

#define DEVICE "/dev/ptpool"
/* Set in the number of a simulated device. A real one may still be open beside it. */
#define SIMULATED (1 << 30)

const char module_missing[] =
	"the ptpool module is not loaded; as root, run 'modprobe ptpool' or 'insmod ptpool.ko', or do without it: 'run' and 'shell' take --simulate, and the views --from DIR";

bool module_is_loaded(void)
{
	return !access("/sys/module/ptpool", F_OK);
}

static _Noreturn void die_opening(int error)
{
	if (error == EACCES || error == EPERM)
		die("no permission to open " DEVICE
		    "; run as root, for example with sudo, or add --simulate");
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

void device_simulate(unsigned int cpus)
{
	int error = simulator_cpus() ? 0 : -simulator_start(cpus);

	if (error)
		die("cannot start the simulation: %s", strerror(error));
}

int device_open(void)
{
	int device = simulator_cpus() ? simulator_open() : open(DEVICE, O_RDWR | O_CLOEXEC);

	if (device < 0)
		die_opening(errno);
	return simulator_cpus() ? device | SIMULATED : device;
}

void device_close(int device)
{
	if (device & SIMULATED)
		simulator_close(device & ~SIMULATED);
	else
		close(device);
}

static int control(int device, unsigned int command, void *argument)
{
	if (device & SIMULATED)
		return -simulator_ioctl(device & ~SIMULATED, command, argument);
	return ioctl(device, command, argument) ? errno : 0;
}

bool device_configure(int device, struct ptpool_ioc_config *config, struct problem *problem)
{
	int error = control(device, PTPOOL_IOC_CONFIGURE, config);

	return !error || refuse(problem, "cannot create the pool: %s", configure_strerror(error));
}

int device_call(int device, struct ptpool_ioc_op *call)
{
	return control(device, PTPOOL_IOC_OP, call);
}

int device_batch(int device, struct ptpool_ioc_op *calls, unsigned int count, unsigned int *done)
{
	struct ptpool_ioc_batch batch = {
		.ops = (uintptr_t)calls,
		.count = count,
		.op_size = sizeof(*calls),
	};
	int error = control(device, PTPOOL_IOC_BATCH, &batch);

	*done = batch.done;
	return error;
}

void device_stats(int device, struct ptpool_stats *stats)
{
	int error = control(device, PTPOOL_IOC_STATS, stats);

	if (error)
		die("cannot read the pool's counters: %s", strerror(error));
}

void device_fail_atomic_pages(bool fail)
{
	simulator_fail_atomic_pages(fail);
}

void device_let_time_pass(unsigned long ms)
{
	simulator_wait(ms);
}

void device_wait(unsigned long ms)
{
	if (simulator_cpus())
		simulator_wait(ms);
	else
		poll(NULL, 0, (int)ms);
}

const char *device_strerror(int error)
{
	switch (error) {
	case EFBIG:
		return "that is above the pool's largest request";
	case ENOSPC:
		return "the pool's limit is reached";
	case EDQUOT:
		if (simulator_cpus())
			return "simulated pools may use half of this machine's memory, and no more";
		return "the cap on all open pools is reached; raise /sys/module/ptpool/parameters/device_limit";
	case EAGAIN:
		return "the page allocator has nothing, and the reserve has no room for this atomic request";
	case ENOMEM:
		return simulator_cpus() ? "out of memory" :
					  "the kernel or the cgroup is out of memory";
	case EUCLEAN:
		return "the pool is damaged; see dmesg";
	default:
		return strerror(error);
	}
}
