// Finds the answer to a USB control request among a program's arguments.
#pragma once

#include <linux/usb/ch9.h>
#include <stddef.h>
#include <stdint.h>

// Lies in the program's memory, or in `own`. With no data, the request is to be stalled.
struct usb_answer {
	const void *data;
	size_t size;
	uint8_t own[16];
};

// While the host enumerates. `descriptors` are the device's, then those of its configurations.
// `extras` may be NULL; it has the qualifier, the BOS and the strings.
void usb_answer_enumeration(const struct usb_ctrlrequest *request, const uint8_t *descriptors, size_t size,
			    const void *extras, struct usb_answer *answer);

// Afterwards. The first table is for GET_DESCRIPTOR, the second for the rest; either may be NULL.
void usb_answer_driver(const struct usb_ctrlrequest *request, const void *descriptors,
		       const void *responses, struct usb_answer *answer);
