// A USB device on raw-gadget: its control requests and its endpoints.
#pragma once

#include <linux/usb/ch9.h>
#include <stdbool.h>
#include <stddef.h>

// raw-gadget takes no more than a page at once.
#define GADGET_MAX_TRANSFER 4096

// Plugs in a device whose endpoints are among these descriptors. Returns its file descriptor.
int gadget_plug(int speed, const void *descriptors, size_t size);
bool gadget_unplug(int fd);

// Sleeps until the host makes a request. One of the next three calls must then end it.
bool gadget_await_request(int fd, struct usb_ctrlrequest *request);

// For a request that wants data, which is cut to the length that it asks for.
bool gadget_reply(int fd, const struct usb_ctrlrequest *request, const void *data, size_t size);

// For any other request. SET_CONFIGURATION and SET_INTERFACE switch the endpoints.
bool gadget_accept(int fd, const struct usb_ctrlrequest *request);

bool gadget_stall(int fd);

bool gadget_wants_data(const struct usb_ctrlrequest *request);

// These sleep until the host makes a transfer on the endpoint, and return its length.
long gadget_write(int fd, int address, const void *data, size_t size);
long gadget_read(int fd, int address, void *data, size_t size);
