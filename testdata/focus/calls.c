/* The system calls of the miniature kernel. */
#include "device.h"

long __x64_sys_read(long number, long count)
{
	struct device *device = find_device(number);

	return device->operations->read(device, count);
}

long __x64_sys_write(long number, long count)
{
	struct device *device = find_device(number);

	return device->operations->write(device, count);
}

long __x64_sys_control(long command)
{
	switch (command) {
	case 1:
		notify(11);
		break;
	case 2:
		warn("two", 0);
		break;
	case 3:
		find_device(13);
		break;
	case 4:
		notify(find_device(14)->level);
		break;
	case 5:
		find_device(find_device(15)->level);
		break;
	}
	return 0;
}
