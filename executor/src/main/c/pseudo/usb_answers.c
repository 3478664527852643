#include "pseudo/usb_answers.h"

#include <string.h>

#define MAX_TABLE_ENTRIES 64

struct usb_blob {
	uint32_t size;
	const void *data;
} __attribute__((packed));

struct usb_extras {
	struct usb_blob qualifier, bos;
	uint32_t string_count;
	struct usb_blob strings[];
} __attribute__((packed));

struct usb_table_entry {
	// The type bits of bRequestType, and the descriptor's type or else bRequest.
	uint8_t request_type, key;
	uint32_t size;
	uint8_t data[];
} __attribute__((packed));

struct usb_table {
	uint32_t bytes;
	const struct usb_table_entry *fallback, *entries[];
} __attribute__((packed));

static void answer_with(struct usb_answer *answer, const void *data, size_t size)
{
	answer->data = data;
	answer->size = size;
}

static void answer_with_copy(struct usb_answer *answer, const void *data, size_t size)
{
	answer_with(answer, memcpy(answer->own, data, size), size);
}

// Without strings of the program's, a device speaks US English and calls everything "syz".
static void answer_string(uint8_t index, const struct usb_extras *extras, struct usb_answer *answer)
{
	static const uint8_t languages[] = {4, USB_DT_STRING, 0x09, 0x04};
	static const uint8_t name[] = {8, USB_DT_STRING, 's', 0, 'y', 0, 'z', 0};
	if (extras && index < extras->string_count)
		answer_with(answer, extras->strings[index].data, extras->strings[index].size);
	else if (index == 0)
		answer_with(answer, languages, sizeof(languages));
	else
		answer_with(answer, name, sizeof(name));
}

static void answer_qualifier(const struct usb_device_descriptor *device, struct usb_answer *answer)
{
	struct usb_qualifier_descriptor qualifier = {
		.bLength = sizeof(qualifier),
		.bDescriptorType = USB_DT_DEVICE_QUALIFIER,
		.bcdUSB = device->bcdUSB,
		.bDeviceClass = device->bDeviceClass,
		.bDeviceSubClass = device->bDeviceSubClass,
		.bDeviceProtocol = device->bDeviceProtocol,
		.bMaxPacketSize0 = device->bMaxPacketSize0,
		.bNumConfigurations = device->bNumConfigurations,
	};
	answer_with_copy(answer, &qualifier, sizeof(qualifier));
}

// A configuration gets all the bytes that follow it, so that its wTotalLength is free to lie.
static void answer_configuration(uint8_t index, const uint8_t *bytes, size_t size, struct usb_answer *answer)
{
	for (; index > 0 && size >= USB_DT_CONFIG_SIZE; index--) {
		size_t total = ((const struct usb_config_descriptor *)bytes)->wTotalLength;
		if (total >= size)
			break;
		bytes += total;
		size -= total;
	}
	answer_with(answer, bytes, size);
}

void usb_answer_enumeration(const struct usb_ctrlrequest *request, const uint8_t *descriptors, size_t size,
			    const void *given, struct usb_answer *answer)
{
	const struct usb_extras *extras = given;
	answer_with(answer, NULL, 0);
	if ((request->bRequestType & USB_TYPE_MASK) != USB_TYPE_STANDARD ||
	    request->bRequest != USB_REQ_GET_DESCRIPTOR || size < USB_DT_DEVICE_SIZE)
		return;
	uint8_t index = request->wValue;
	switch (request->wValue >> 8) {
	case USB_DT_DEVICE:
		answer_with(answer, descriptors, USB_DT_DEVICE_SIZE);
		break;
	case USB_DT_CONFIG:
		answer_configuration(index, descriptors + USB_DT_DEVICE_SIZE, size - USB_DT_DEVICE_SIZE, answer);
		break;
	case USB_DT_STRING:
		answer_string(index, extras, answer);
		break;
	case USB_DT_BOS:
		if (extras)
			answer_with(answer, extras->bos.data, extras->bos.size);
		break;
	case USB_DT_DEVICE_QUALIFIER:
		if (extras && extras->qualifier.data)
			answer_with(answer, extras->qualifier.data, extras->qualifier.size);
		else
			answer_qualifier((const void *)descriptors, answer);
		break;
	}
}

static const struct usb_table_entry *find_table_entry(const struct usb_table *table, uint8_t type, uint8_t key)
{
	size_t count = table->bytes < sizeof(*table) ? 0 : (table->bytes - sizeof(*table)) / sizeof(void *);
	for (size_t i = 0; i < count && i < MAX_TABLE_ENTRIES; i++) {
		const struct usb_table_entry *entry = table->entries[i];
		if (entry && entry->request_type == type && entry->key == key)
			return entry;
	}
	return table->fallback;
}

void usb_answer_driver(const struct usb_ctrlrequest *request, const void *descriptors,
		       const void *responses, struct usb_answer *answer)
{
	uint8_t type = request->bRequestType & USB_TYPE_MASK;
	const struct usb_table_entry *entry = NULL;
	if (request->bRequest == USB_REQ_GET_DESCRIPTOR && descriptors)
		entry = find_table_entry(descriptors, type, request->wValue >> 8);
	if (!entry && responses)
		entry = find_table_entry(responses, type, request->bRequest);
	answer_with(answer, entry ? entry->data : NULL, entry ? entry->size : 0);
}
