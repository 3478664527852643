/* A miniature driver for the binary analysis. */
#include "device.h"

long thresholds[4] = { 10, 20, 30, 45 };

static long device_read(struct device *device, long count)
{
	if (count > QUEUE_LIMIT)
		notify(count);
	warn(__FILE__, __LINE__);
	return device->level;
}

static long device_write(struct device *device, long count)
{
	long spare;

	if (count != 8)
		return -22;
	notify(1);
	if (device->level == 0x1234) {
		raise_level(device);
		notify(2);
	}
#ifdef CONFIG_DEVICE_TRACE
	notify(3);
#endif
	spare = device->level;
	notify(spare);
	return count;
}

const struct operations device_operations = {
	.read = device_read,
	.write = device_write,
};

__attribute__((section(".init.text"))) void device_init(void)
{
	notify(4);
}

long __x64_sys_threshold(long index)
{
	return thresholds[index & 3];
}

/* This field has the name and the offset of one in links.c, but another type. */
struct dump {
	long (*doit)(struct device *device);
} *dumps;

long __x64_sys_recvmsg(struct device *device)
{
	return dumps->doit(device);
}
