#include "environment/usb_bus.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/idle.h"
#include "runtime/system.h"

const char *usb_bus_check(void)
{
	if (access("/dev/raw-gadget", F_OK) != 0)
		return "the kernel lacks CONFIG_USB_RAW_GADGET";
	return access("/sys/class/udc/dummy_udc.0", F_OK) == 0 ? NULL : "the kernel lacks CONFIG_USB_DUMMY_HCD";
}

int usb_bus_numbers(int numbers[MAX_USB_BUSES])
{
	glob_t hubs;
	if (glob("/sys/bus/platform/drivers/dummy_hcd/dummy_hcd.[0-3]/usb[0-9]*", 0, NULL, &hubs) != 0)
		return 0;
	int count = 0;
	for (; count < MAX_USB_BUSES && hubs.gl_pathv[count]; count++)
		numbers[count] = atoi(strrchr(hubs.gl_pathv[count], '/') + strlen("/usb"));
	globfree(&hubs);
	return count;
}

void usb_bus_settle(void)
{
	int buses[MAX_USB_BUSES];
	int count = usb_bus_numbers(buses);
	await_idle();
	for (int i = 0; i < count; i++) {
		// Reading this takes the root hub's lock, which hub_event holds while it runs.
		char path[64], product[64];
		snprintf(path, sizeof(path), "/sys/bus/usb/devices/usb%d/product", buses[i]);
		read_text(AT_FDCWD, path, product, sizeof(product));
	}
	await_idle();
}
