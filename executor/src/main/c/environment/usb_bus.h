// The buses of dummy_hcd. Each has one port, with a device controller for raw-gadget behind it.
#pragma once

// The kernel has one pair of controllers, unless dummy_hcd.num asks for more.
#define MAX_USB_CONTROLLERS 4

// With SuperSpeed, a controller has two buses.
#define MAX_USB_BUSES (2 * MAX_USB_CONTROLLERS)

// NULL, or what the kernel lacks.
const char *usb_bus_check(void);

// Returns how many buses there are.
int usb_bus_numbers(int numbers[MAX_USB_BUSES]);

// Waits until the hub driver has dealt with the devices that have gone.
void usb_bus_settle(void);
