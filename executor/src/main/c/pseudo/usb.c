#include "pseudo/usb.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "environment/usb_bus.h"
#include "pseudo/usb_answers.h"
#include "pseudo/usb_gadget.h"
#include "runtime/idle.h"
#include "runtime/memory.h"
#include "runtime/system.h"

// dummy_hcd completes a transfer from a timer, which in older kernels ticks with the jiffies.
#define USB_COMPLETION_MICROS 20000

#define ATH9K_FIRMWARE_COMPLETE 0x31
#define ATH9K_FIRMWARE "/lib/firmware/htc_9271.fw"

// Lets the driver react, so that what it does counts for this call.
static long after_driver(long result)
{
	if (result >= 0) {
		usleep(USB_COMPLETION_MICROS);
		await_idle();
	}
	return result;
}

// A request must be ended even if the answer is in memory that the program has unmapped.
static bool reply_or_stall(int fd, const struct usb_ctrlrequest *request, const struct usb_answer *answer)
{
	volatile bool tried = false, sent = false;
	if (answer->data)
		GUARDED(sent = gadget_reply(fd, request, answer->data, answer->size), tried = true);
	return tried ? sent : gadget_stall(fd);
}

// Ends with the request of this type and number.
static long enumerate_until(uint8_t last_type, uint8_t last, long speed, long size, long descriptors,
			    long extras)
{
	int fd = gadget_plug(speed, (const void *)descriptors, size);
	if (fd < 0)
		return -1;
	for (struct usb_ctrlrequest request; gadget_await_request(fd, &request);) {
		if (gadget_wants_data(&request)) {
			struct usb_answer answer = {0};
			GUARDED(usb_answer_enumeration(&request, (const void *)descriptors, size,
						       (const void *)extras, &answer));
			if (!reply_or_stall(fd, &request, &answer))
				break;
		} else if (!gadget_accept(fd, &request)) {
			break;
		} else if ((request.bRequestType & USB_TYPE_MASK) == last_type && request.bRequest == last) {
			return after_driver(fd);
		}
	}
	int error = errno;
	gadget_unplug(fd);
	errno = error;
	return -1;
}

long syz_usb_connect(long speed, long size, long descriptors, long extras)
{
	return enumerate_until(USB_TYPE_STANDARD, USB_REQ_SET_CONFIGURATION, speed, size, descriptors, extras);
}

// The driver goes no further without a firmware file, and passes it on unread.
static bool lend_ath9k_firmware(void)
{
	mkdir("/lib", 0755);
	mkdir("/lib/firmware", 0755);
	int file = open(ATH9K_FIRMWARE, O_WRONLY | O_CREAT | O_EXCL, 0644);
	if (file < 0)
		return false;
	(void)!ftruncate(file, GADGET_MAX_TRANSFER);
	close(file);
	return true;
}

long syz_usb_connect_ath9k(long speed, long size, long descriptors, long extras)
{
	bool lent = lend_ath9k_firmware();
	long fd = enumerate_until(USB_TYPE_VENDOR, ATH9K_FIRMWARE_COMPLETE, speed, size, descriptors, extras);
	int error = errno;
	if (lent)
		unlink(ATH9K_FIRMWARE);
	errno = error;
	return fd;
}

long syz_usb_control_io(long fd, long descriptors, long responses)
{
	struct usb_ctrlrequest request;
	if (!gadget_await_request(fd, &request))
		return -1;
	if (!gadget_wants_data(&request))
		return after_driver(gadget_accept(fd, &request) ? 0 : -1);
	struct usb_answer answer = {0};
	GUARDED(usb_answer_driver(&request, (const void *)descriptors, (const void *)responses, &answer));
	if (after_driver(reply_or_stall(fd, &request, &answer) ? 0 : -1) < 0)
		return -1;
	errno = EPIPE;
	return answer.data ? 0 : -1;
}

long syz_usb_ep_write(long fd, long address, long size, long data)
{
	return after_driver(gadget_write(fd, address, (const void *)data, size));
}

long syz_usb_ep_read(long fd, long address, long size, long data)
{
	return after_driver(gadget_read(fd, address, (void *)data, size));
}

long syz_usb_disconnect(long fd)
{
	if (!gadget_unplug(fd))
		return -1;
	usb_bus_settle();
	return 0;
}
