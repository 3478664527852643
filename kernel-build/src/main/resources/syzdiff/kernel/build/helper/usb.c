// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/*
 * A USB host controller with one device. The hub driver never hears of it: it would take half a
 * second to enumerate it, and on a worker.
 */
#include <linux/hid.h>
#include <linux/pm_runtime.h>
#include <linux/usb.h>
#include <linux/usb/hcd.h>
#include <linux/workqueue.h>

#include "fake.h"

#define DEVICE_NUMBER 2
#define DATA_ADDRESS 1

/* Output is taken this soon if nothing else makes the device go on. */
#define OUTPUT_DELAY_JIFFIES 2

/* More than any driver keeps in flight on purpose. */
#define MAX_WAITING 256

static struct usb_hcd *hcd;
static struct usb_device *attached;
static const struct fake_spec *descriptors;

/* The completion of usb_control_msg() and usb_bulk_msg(), which is safe to call before submission returns. */
static usb_complete_t blocking_completion;

static DEFINE_SPINLOCK(lock);
static struct urb *waiting[MAX_WAITING];
static int waiting_count;

static int send(struct urb *urb, const void *data, size_t size)
{
	urb->actual_length = min_t(size_t, size, urb->transfer_buffer_length);
	memcpy(urb->transfer_buffer, data, urb->actual_length);
	return 0;
}

static int send_descriptor(struct urb *urb, u8 type, u8 index)
{
	static const u8 languages[] = {4, USB_DT_STRING, 0x09, 0x04};
	const struct fake_bytes *all = &descriptors->identity;
	u8 text[2 + 2 * 12] = {sizeof(text), USB_DT_STRING};
	int i;

	switch (type) {
	case USB_DT_DEVICE:
		return send(urb, all->data, USB_DT_DEVICE_SIZE);
	case USB_DT_CONFIG:
		return send(urb, all->data + USB_DT_DEVICE_SIZE, all->size - USB_DT_DEVICE_SIZE);
	case USB_DT_STRING:
		/* Twelve hexadecimal digits also serve as a MAC address. */
		for (i = 2; i < sizeof(text); i += 2)
			text[i] = '2';
		return index ? send(urb, text, sizeof(text)) : send(urb, languages, sizeof(languages));
	case HID_DT_REPORT:
		return send(urb, descriptors->hid_report.data, descriptors->hid_report.size);
	}
	return -EPIPE;
}

static int send_answer(struct urb *urb, u64 address)
{
	urb->actual_length = fake_length(urb->transfer_buffer_length);
	fake_fill(address, urb->transfer_buffer, urb->actual_length);
	return 0;
}

static int control_input(struct urb *urb)
{
	const struct usb_ctrlrequest *request = (const void *)urb->setup_packet;
	u16 value = le16_to_cpu(request->wValue);
	u64 address = 0;

	if ((request->bRequestType & USB_TYPE_MASK) == USB_TYPE_STANDARD) {
		if (request->bRequest == USB_REQ_GET_DESCRIPTOR)
			return send_descriptor(urb, value >> 8, value);
		if (request->bRequest == USB_REQ_GET_STATUS)
			return send(urb, &address, 2);
	}
	memcpy(&address, request, sizeof(address));
	return send_answer(urb, address);
}

static void carry_frames(struct urb *urb, const struct fake_bytes *packet)
{
	struct usb_iso_packet_descriptor *frame;

	for (frame = urb->iso_frame_desc; frame < urb->iso_frame_desc + urb->number_of_packets; frame++) {
		frame->status = 0;
		frame->actual_length = frame->length;
		if (usb_urb_dir_in(urb)) {
			frame->actual_length = packet ? min_t(size_t, packet->size, frame->length) : 0;
			if (packet)
				memcpy(urb->transfer_buffer + frame->offset, packet->data, frame->actual_length);
		}
		urb->actual_length += frame->actual_length;
	}
}

/* A reply often starts as its command did, which REST_ECHO then gives. */
static void receive(struct urb *urb)
{
	u64 start = 0;

	urb->actual_length = urb->transfer_buffer_length;
	if (urb->transfer_buffer)
		memcpy(&start, urb->transfer_buffer, min_t(size_t, sizeof(start), urb->actual_length));
	fake_write(DATA_ADDRESS, start);
}

/* Returns the transfer's status. */
static int carry(struct urb *urb, const struct fake_bytes *packet)
{
	if (usb_pipeisoc(urb->pipe) && urb->transfer_buffer)
		carry_frames(urb, packet);
	else if (usb_urb_dir_out(urb) || !urb->transfer_buffer)
		receive(urb);
	else if (usb_pipecontrol(urb->pipe))
		return control_input(urb);
	else
		return packet ? send(urb, packet->data, packet->size) : send_answer(urb, DATA_ADDRESS);
	return 0;
}

static void give_back(struct urb *urb, int status)
{
	unsigned long flags;

	local_irq_save(flags);
	usb_hcd_unlink_urb_from_ep(hcd, urb);
	usb_hcd_giveback_urb(hcd, urb, status);
	local_irq_restore(flags);
}

static bool waits_for_input(struct urb *urb)
{
	return !urb->unlinked && usb_urb_dir_in(urb) && !usb_pipecontrol(urb->pipe);
}

/* Input is taken only on the endpoints that have a bit in `inputs`. */
static struct urb *take(unsigned long inputs)
{
	struct urb *urb = NULL;
	unsigned long flags;
	int i;

	spin_lock_irqsave(&lock, flags);
	for (i = 0; i < waiting_count && !urb; i++) {
		if (!waits_for_input(waiting[i]) || inputs & BIT(usb_pipeendpoint(waiting[i]->pipe))) {
			urb = waiting[i];
			memmove(waiting + i, waiting + i + 1, (--waiting_count - i) * sizeof(urb));
		}
	}
	spin_unlock_irqrestore(&lock, flags);
	return urb;
}

/* Completes all output, and the oldest input of each endpoint. */
static void complete_some(unsigned long inputs, const struct fake_bytes *packet, int status)
{
	int left = READ_ONCE(waiting_count);
	struct urb *urb;

	/* The softirqs that a completion raises then run on this task too. */
	local_bh_disable();
	while (left-- > 0 && (urb = take(inputs))) {
		if (waits_for_input(urb))
			inputs &= ~BIT(usb_pipeendpoint(urb->pipe));
		give_back(urb, urb->unlinked ?: status ?: carry(urb, packet));
	}
	local_bh_enable();
}

static void complete_output(struct work_struct *unused)
{
	complete_some(0, NULL, 0);
}

static DECLARE_DELAYED_WORK(output_work, complete_output);

static void usb_complete(const struct fake_bytes *packet, int status)
{
	complete_some(~0ul, packet, status);
}

static int enqueue(struct usb_hcd *unused, struct urb *urb, gfp_t gfp)
{
	bool later = urb->complete != (blocking_completion ?: urb->complete), input;
	unsigned long flags;
	int error;

	/* The first transfer of all is the core's own request for a descriptor. */
	if (!later)
		blocking_completion = urb->complete;
	spin_lock_irqsave(&lock, flags);
	error = later && waiting_count == MAX_WAITING ? -ENOSPC : usb_hcd_link_urb_to_ep(hcd, urb);
	if (!error && later)
		waiting[waiting_count++] = urb;
	input = waits_for_input(urb);
	spin_unlock_irqrestore(&lock, flags);
	if (!error && !later)
		give_back(urb, fake_transfer_fails() ? -EPROTO : carry(urb, NULL));
	else if (!error && !input)
		schedule_delayed_work(&output_work, OUTPUT_DELAY_JIFFIES);
	return error;
}

static int dequeue(struct usb_hcd *unused, struct urb *urb, int status)
{
	unsigned long flags;
	int error;

	spin_lock_irqsave(&lock, flags);
	error = usb_hcd_check_unlink_urb(hcd, urb, status);
	spin_unlock_irqrestore(&lock, flags);
	if (!error)
		mod_delayed_work(system_highpri_wq, &output_work, 0);
	return error;
}

/* One port, which is always empty. */
static int hub_control(struct usb_hcd *unused, u16 request, u16 value, u16 index, char *buffer, u16 length)
{
	static const u8 hub[] = {9, USB_DT_HUB, 1, HUB_CHAR_NO_LPSM | HUB_CHAR_NO_OCPM, 0, 0, 0, 0, 0xff};

	memset(buffer, 0, length);
	if (request == GetHubDescriptor)
		memcpy(buffer, hub, sizeof(hub));
	return 0;
}

static int hub_status_data(struct usb_hcd *unused, char *buffer)
{
	return 0;
}

static int start(struct usb_hcd *started)
{
	started->uses_new_polling = 1;
	started->has_tt = 1;
	return 0;
}

static void stop(struct usb_hcd *unused)
{
}

static int get_frame_number(struct usb_hcd *unused)
{
	return jiffies_to_msecs(jiffies) & 0x7ff;
}

static const struct hc_driver controller = {
	.description = "syz_diff",
	.flags = HCD_USB2,
	.start = start,
	.stop = stop,
	.urb_enqueue = enqueue,
	.urb_dequeue = dequeue,
	.get_frame_number = get_frame_number,
	.hub_status_data = hub_status_data,
	.hub_control = hub_control,
};

/* A reset would find the port empty. */
WRAP(int, usb_reset_device, struct usb_device *device)
{
	return device == attached ? 0 : __real_usb_reset_device(device);
}

/* Many drivers know their endpoints' numbers and types. Unless told not to, the device has them all. */
static void add_spare_endpoints(struct usb_device *device)
{
	static struct usb_host_endpoint spares[2 * ARRAY_SIZE(device->ep_in)];
	int i;

	for (i = 2; i < ARRAY_SIZE(spares); i++) {
		struct usb_host_endpoint **slot = i % 2 ? &device->ep_in[i / 2] : &device->ep_out[i / 2];

		spares[i] = (struct usb_host_endpoint){
			.desc.bEndpointAddress = i / 2 | (i % 2 ? USB_DIR_IN : USB_DIR_OUT),
			.desc.bmAttributes = USB_ENDPOINT_XFER_BULK,
			.desc.wMaxPacketSize = cpu_to_le16(512),
			.desc.bInterval = 1,
			.urb_list = LIST_HEAD_INIT(spares[i].urb_list),
			.enabled = 1,
		};
		*slot = *slot ?: &spares[i];
	}
}

WRAP(int, usb_submit_urb, struct urb *urb, gfp_t gfp)
{
	static const u8 types[] = {
		[PIPE_ISOCHRONOUS] = USB_ENDPOINT_XFER_ISOC,
		[PIPE_INTERRUPT] = USB_ENDPOINT_XFER_INT,
		[PIPE_CONTROL] = USB_ENDPOINT_XFER_CONTROL,
		[PIPE_BULK] = USB_ENDPOINT_XFER_BULK,
	};

	if (urb && urb->dev && urb->dev == attached && !descriptors->exact_endpoints && usb_pipeendpoint(urb->pipe)) {
		struct usb_host_endpoint *endpoint = usb_pipe_endpoint(urb->dev, urb->pipe);

		if (endpoint)
			endpoint->desc.bmAttributes = types[usb_pipetype(urb->pipe)];
	}
	return __real_usb_submit_urb(urb, gfp);
}

static int usb_init(struct device *root)
{
	int error;

	hcd = usb_create_hcd(&controller, root, "syz_diff");
	error = hcd ? usb_add_hcd(hcd, 0, 0) : -ENOMEM;
	if (!error)
		pm_runtime_get_sync(&hcd->self.root_hub->dev);
	return error;
}

static struct device *usb_add(const struct fake_spec *spec)
{
	struct usb_device *hub = hcd->self.root_hub, *device;
	int error;

	if (spec->identity.size < USB_DT_DEVICE_SIZE)
		return ERR_PTR(-EINVAL);
	device = usb_alloc_dev(hub, hub->bus, 1);
	if (!device)
		return NULL;
	descriptors = spec;
	attached = device;
	memcpy(&device->descriptor, spec->identity.data, USB_DT_DEVICE_SIZE);
	device->speed = le16_to_cpu(device->descriptor.bcdUSB) < 0x200 ? USB_SPEED_FULL : USB_SPEED_HIGH;
	device->devnum = device->devaddr = DEVICE_NUMBER;
	device->level = 1;
	device->bus_mA = 500;
	device->ep0.desc.wMaxPacketSize = cpu_to_le16(64);
	usb_lock_device(hub);
	usb_set_device_state(device, USB_STATE_ADDRESS);
	error = usb_new_device(device);
	usb_unlock_device(hub);
	if (error) {
		attached = NULL;
		usb_put_dev(device);
		return ERR_PTR(error);
	}
	if (!spec->exact_endpoints)
		add_spare_endpoints(device);
	/* It could not wake up from an empty port. */
	pm_runtime_get_noresume(&device->dev);
	return &device->dev;
}

static void usb_remove(struct device *dev)
{
	usb_lock_device(hcd->self.root_hub);
	usb_disconnect(&attached);
	usb_unlock_device(hcd->self.root_hub);
}

/* Succeeds if the action does for any interface, and else fails as for the first that the driver knows. */
static int each_interface(struct device *dev, int (*action)(struct device *))
{
	struct usb_device *device = to_usb_device(dev);
	int result = -ENOENT, i, error;

	for (i = 0; i < USB_MAXINTERFACES; i++) {
		struct usb_interface *interface = NULL;

		usb_lock_device(device);
		if (device->actconfig && i < device->actconfig->desc.bNumInterfaces)
			interface = usb_get_intf(device->actconfig->interface[i]);
		usb_unlock_device(device);
		if (!interface)
			break;
		error = action(&interface->dev);
		if (!error || result == -ENOENT)
			result = error;
		usb_put_intf(interface);
	}
	return result;
}

static int usb_suspend_and_resume(struct device *dev)
{
	struct usb_driver *driver = dev->driver ? to_usb_driver(dev->driver) : NULL;

	if (!driver || !driver->suspend || !driver->resume)
		return -EOPNOTSUPP;
	return driver->suspend(to_usb_interface(dev), PMSG_SUSPEND) ?: driver->resume(to_usb_interface(dev));
}

const struct fake_bus fake_usb = {
	.init = usb_init,
	.add = usb_add,
	.remove = usb_remove,
	.each_function = each_interface,
	.suspend_and_resume = usb_suspend_and_resume,
	.complete = usb_complete,
};
