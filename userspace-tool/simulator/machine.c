// SPDX-License-Identifier: GPL-2.0
/* Loading the module, and its char device. */
#include <linux/miscdevice.h>

#include "iface/debugfs.h"
#include "iface/device.h"
#include "sim.h"
#include "simulator.h"

#define MAX_OPEN_FILES 4

static const struct file_operations *device_fops;
static struct file files[MAX_OPEN_FILES];
static unsigned int started_cpus;

int misc_register(struct miscdevice *device)
{
	device_fops = device->fops;
	return 0;
}

void misc_deregister(struct miscdevice *device)
{
	device_fops = NULL;
}

int simulator_start(unsigned int cpus)
{
	int err = sim_start(&(struct sim_config){ .cpus = cpus });

	if (err)
		return err;
	ptpool_debugfs_init();
	started_cpus = cpus;
	return ptpool_device_init();
}

unsigned int simulator_cpus(void)
{
	return started_cpus;
}

void simulator_set_cpu(unsigned int cpu)
{
	sim_set_cpu(cpu);
}

void simulator_fail_atomic_pages(bool fail)
{
	if (started_cpus)
		sim_fail_atomic_pages(fail);
}

void simulator_wait(unsigned long ms)
{
	if (started_cpus)
		sim_advance(ms);
}

int simulator_open(void)
{
	int device = 0;

	while (device < MAX_OPEN_FILES && files[device].private_data)
		device++;
	errno = device < MAX_OPEN_FILES ? -device_fops->open(NULL, &files[device]) : EMFILE;
	return errno ? -1 : device;
}

int simulator_ioctl(int device, unsigned int command, void *argument)
{
	return (int)device_fops->unlocked_ioctl(&files[device], command, (uintptr_t)argument);
}

void simulator_close(int device)
{
	device_fops->release(NULL, &files[device]);
	files[device] = (struct file){};
}
