#include "pseudo/usb_gadget.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/usb/raw_gadget.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "environment/usb_bus.h"
#include "runtime/system.h"

#define GADGET_MAX_ENDPOINTS 48
#define ANY_INTERFACE -1

struct gadget_endpoint {
	struct usb_endpoint_descriptor descriptor;
	uint8_t interface, setting;
	// raw-gadget's number for it, or -1 while it is disabled.
	int handle;
};

struct gadget_transfer {
	struct usb_raw_ep_io header;
	char data[GADGET_MAX_TRANSFER];
};

// One for each device controller. The kernel gives a controller to one open file at a time.
static struct gadget {
	int fd, endpoint_count;
	struct gadget_endpoint endpoints[GADGET_MAX_ENDPOINTS];
} gadgets[MAX_USB_CONTROLLERS];

static struct gadget *gadget_of(int fd)
{
	for (size_t i = 0; i < COUNT(gadgets); i++) {
		if (fd > 0 && gadgets[i].fd == fd)
			return &gadgets[i];
	}
	errno = EBADF;
	return NULL;
}

static void list_endpoints(struct gadget *gadget, const uint8_t *descriptors, size_t size)
{
	struct usb_interface_descriptor interface = {0};
	for (size_t at = 0; at + 2 <= size && descriptors[at] >= 2; at += descriptors[at]) {
		uint8_t type = descriptors[at + 1];
		if (type == USB_DT_INTERFACE && size - at >= USB_DT_INTERFACE_SIZE) {
			memcpy(&interface, descriptors + at, USB_DT_INTERFACE_SIZE);
		} else if (type == USB_DT_ENDPOINT && size - at >= USB_DT_ENDPOINT_SIZE &&
			   gadget->endpoint_count < GADGET_MAX_ENDPOINTS) {
			struct gadget_endpoint *endpoint = &gadget->endpoints[gadget->endpoint_count++];
			memcpy(&endpoint->descriptor, descriptors + at, USB_DT_ENDPOINT_SIZE);
			endpoint->interface = interface.bInterfaceNumber;
			endpoint->setting = interface.bAlternateSetting;
			endpoint->handle = -1;
		}
	}
}

static int bind_controller(int controller, int speed)
{
	struct usb_raw_init wanted = {.driver_name = "dummy_udc", .speed = speed};
	snprintf((char *)wanted.device_name, sizeof(wanted.device_name), "dummy_udc.%d", controller);
	int fd = open("/dev/raw-gadget", O_RDWR);
	if (fd < 0 || (ioctl(fd, USB_RAW_IOCTL_INIT, &wanted) == 0 && ioctl(fd, USB_RAW_IOCTL_RUN, 0) == 0))
		return fd;
	close_quietly(fd);
	return -1;
}

// Asking for a controller that is absent or taken would fill the console with complaints.
static bool is_free_controller(int controller)
{
	char path[64], driver[32];
	snprintf(path, sizeof(path), "/sys/class/udc/dummy_udc.%d/function", controller);
	return access(path, F_OK) == 0 && !read_text(AT_FDCWD, path, driver, sizeof(driver));
}

int gadget_plug(int speed, const void *descriptors, size_t size)
{
	struct gadget gadget = {0};
	list_endpoints(&gadget, descriptors, size);
	for (int controller = 0; controller < MAX_USB_CONTROLLERS; controller++) {
		if (!is_free_controller(controller))
			continue;
		if ((gadget.fd = bind_controller(controller, speed)) < 0)
			return -1;
		struct gadget *closed = gadget_of(gadget.fd);
		if (closed)
			closed->fd = 0;
		gadgets[controller] = gadget;
		return gadget.fd;
	}
	errno = EBUSY;
	return -1;
}

bool gadget_await_request(int fd, struct usb_ctrlrequest *request)
{
	struct {
		struct usb_raw_event header;
		struct usb_ctrlrequest request;
	} event;
	do {
		event.header = (struct usb_raw_event){.length = sizeof(event.request)};
		if (!gadget_of(fd) || ioctl(fd, USB_RAW_IOCTL_EVENT_FETCH, &event) != 0)
			return false;
	} while (event.header.type != USB_RAW_EVENT_CONTROL);
	*request = event.request;
	return true;
}

bool gadget_wants_data(const struct usb_ctrlrequest *request)
{
	return (request->bRequestType & USB_DIR_IN) && request->wLength;
}

static size_t at_most(size_t size, size_t limit)
{
	return size < limit ? size : limit;
}

static long send_to_host(int fd, unsigned long command, int handle, const void *data, size_t size)
{
	struct gadget_transfer transfer;
	transfer.header = (struct usb_raw_ep_io){.ep = handle, .length = at_most(size, GADGET_MAX_TRANSFER)};
	memcpy(transfer.data, data, transfer.header.length);
	return ioctl(fd, command, &transfer);
}

static long take_from_host(int fd, unsigned long command, int handle, void *data, size_t size)
{
	struct gadget_transfer transfer;
	transfer.header = (struct usb_raw_ep_io){.ep = handle, .length = at_most(size, GADGET_MAX_TRANSFER)};
	long taken = ioctl(fd, command, &transfer);
	if (taken > 0 && data)
		memcpy(data, transfer.data, taken);
	return taken;
}

bool gadget_reply(int fd, const struct usb_ctrlrequest *request, const void *data, size_t size)
{
	return send_to_host(fd, USB_RAW_IOCTL_EP0_WRITE, 0, data, at_most(size, request->wLength)) >= 0;
}

// An endpoint that the controller has no match for stays disabled; the device works without it.
static void select_setting(struct gadget *gadget, int interface, int setting)
{
	struct gadget_endpoint *end = gadget->endpoints + gadget->endpoint_count;
	for (struct gadget_endpoint *each = gadget->endpoints; each < end; each++) {
		if (each->handle >= 0 && (interface == ANY_INTERFACE || each->interface == interface)) {
			ioctl(gadget->fd, USB_RAW_IOCTL_EP_DISABLE, (unsigned long)each->handle);
			each->handle = -1;
		}
	}
	for (struct gadget_endpoint *each = gadget->endpoints; each < end; each++) {
		if (each->setting == setting && (interface == ANY_INTERFACE || each->interface == interface))
			each->handle = ioctl(gadget->fd, USB_RAW_IOCTL_EP_ENABLE, &each->descriptor);
	}
}

bool gadget_accept(int fd, const struct usb_ctrlrequest *request)
{
	struct gadget *gadget = gadget_of(fd);
	if (!gadget)
		return false;
	bool standard = (request->bRequestType & USB_TYPE_MASK) == USB_TYPE_STANDARD;
	if (standard && request->bRequest == USB_REQ_SET_CONFIGURATION) {
		select_setting(gadget, ANY_INTERFACE, 0);
		ioctl(fd, USB_RAW_IOCTL_CONFIGURE, 0);
	} else if (standard && request->bRequest == USB_REQ_SET_INTERFACE) {
		select_setting(gadget, request->wIndex, request->wValue);
	}
	return take_from_host(fd, USB_RAW_IOCTL_EP0_READ, 0, NULL, request->wLength) >= 0;
}

bool gadget_stall(int fd)
{
	return ioctl(fd, USB_RAW_IOCTL_EP0_STALL, 0) == 0;
}

static int endpoint_handle(int fd, uint8_t address)
{
	const struct gadget *gadget = gadget_of(fd);
	if (!gadget)
		return -1;
	for (int i = 0; i < gadget->endpoint_count; i++) {
		const struct gadget_endpoint *endpoint = &gadget->endpoints[i];
		if (endpoint->handle >= 0 && endpoint->descriptor.bEndpointAddress == address)
			return endpoint->handle;
	}
	errno = ENXIO;
	return -1;
}

long gadget_write(int fd, int address, const void *data, size_t size)
{
	int handle = endpoint_handle(fd, address);
	return handle < 0 ? -1 : send_to_host(fd, USB_RAW_IOCTL_EP_WRITE, handle, data, size);
}

long gadget_read(int fd, int address, void *data, size_t size)
{
	int handle = endpoint_handle(fd, address);
	return handle < 0 ? -1 : take_from_host(fd, USB_RAW_IOCTL_EP_READ, handle, data, size);
}

bool gadget_unplug(int fd)
{
	struct gadget *gadget = gadget_of(fd);
	if (!gadget)
		return false;
	gadget->fd = 0;
	return close(fd) == 0;
}
