#include "pseudo/hid.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <linux/uhid.h>

#include "runtime/system.h"

#define HID_BUS "/sys/bus/hid/"
#define HID_NAME_SIZE 32
#define HID_APPEARANCE_MICROS 1500000
#define HID_RESPONDER_STACK_SIZE (128 << 10)

struct hid_responder {
	int uhid, stop;
	struct uhid_get_report_reply_req feature;
};

// A device's name ends in a number that counts up. Returns that of the newest, or 0.
static unsigned long newest_hid_device(char name[HID_NAME_SIZE])
{
	unsigned long newest = 0;
	glob_t found;
	if (glob(HID_BUS "devices/*.*", GLOB_NOSORT, NULL, &found) != 0)
		return 0;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		unsigned long number = strtoul(strrchr(found.gl_pathv[i], '.') + 1, NULL, 16);
		if (number > newest) {
			newest = number;
			snprintf(name, HID_NAME_SIZE, "%s", strrchr(found.gl_pathv[i], '/') + 1);
		}
	}
	globfree(&found);
	return newest;
}

// A kernel worker adds the device.
static bool add_hid_device(int uhid, const void *event, size_t size, char name[HID_NAME_SIZE])
{
	unsigned long before = newest_hid_device(name);
	if (write(uhid, event, size) < 0)
		return false;
	for (uint64_t deadline = now_micros() + HID_APPEARANCE_MICROS; now_micros() < deadline;) {
		usleep(1000);
		if (newest_hid_device(name) > before)
			return true;
	}
	errno = ENODEV;
	return false;
}

// A driver waits five seconds for each report that it asks for.
static void *answer_hid_requests(void *argument)
{
	const struct hid_responder *responder = argument;
	struct pollfd sources[] = {{.fd = responder->uhid, .events = POLLIN}, {.fd = responder->stop, .events = POLLIN}};
	struct uhid_event event;
	while (poll(sources, COUNT(sources), -1) > 0 && !sources[1].revents && read(responder->uhid, &event, sizeof(event)) > 0) {
		struct uhid_event reply = {.type = UHID_SET_REPORT_REPLY, .u.set_report_reply.id = event.u.set_report.id};
		if (event.type == UHID_GET_REPORT) {
			reply = (struct uhid_event){.type = UHID_GET_REPORT_REPLY, .u.get_report_reply = responder->feature};
			reply.u.get_report_reply.id = event.u.get_report.id;
			// Drivers check that a report starts with the number that they asked for.
			if (event.u.get_report.rnum)
				reply.u.get_report_reply.data[0] = event.u.get_report.rnum;
		}
		if (event.type == UHID_GET_REPORT || event.type == UHID_SET_REPORT)
			(void)!write(responder->uhid, &reply, sizeof(reply));
	}
	return NULL;
}

static void probe_hid_device(struct hid_responder *responder, const char *name)
{
	pthread_t thread;
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, HID_RESPONDER_STACK_SIZE);
	responder->stop = eventfd(0, 0);
	bool answering = responder->stop >= 0 && pthread_create(&thread, &attributes, answer_hid_requests, responder) == 0;
	write_text(HID_BUS "drivers_probe", name);
	if (answering) {
		eventfd_write(responder->stop, 1);
		pthread_join(thread, NULL);
	}
	close_quietly(responder->stop);
}

static int open_hid_node(const char *device, const char *pattern, const char *directory)
{
	char path[128];
	snprintf(path, sizeof(path), HID_BUS "devices/%s/%s", device, pattern);
	glob_t found;
	if (glob(path, 0, NULL, &found) != 0)
		return -1;
	snprintf(path, sizeof(path), "%s%s", directory, strrchr(found.gl_pathv[0], '/'));
	globfree(&found);
	return open(path, O_RDWR | O_NONBLOCK);
}

long syz_hid_create(long event, long size, long feature, long feature_size, long nodes)
{
	struct hid_responder responder = {.feature.size = (size_t)feature_size < UHID_DATA_MAX ? feature_size : UHID_DATA_MAX};
	memcpy(responder.feature.data, (const void *)feature, responder.feature.size);
	responder.uhid = open("/dev/uhid", O_RDWR | O_NONBLOCK);
	if (responder.uhid < 0)
		return -1;
	char name[HID_NAME_SIZE];
	write_text(HID_BUS "drivers_autoprobe", "0");
	bool added = add_hid_device(responder.uhid, (const void *)event, size, name);
	int error = errno;
	if (added)
		probe_hid_device(&responder, name);
	write_text(HID_BUS "drivers_autoprobe", "1");
	if (!added) {
		close(responder.uhid);
		errno = error;
		return -1;
	}
	int *opened = (int *)nodes;
	opened[0] = responder.uhid;
	opened[1] = open_hid_node(name, "hidraw/hidraw*", "/dev");
	opened[2] = open_hid_node(name, "input/input*/event*", "/dev/input");
	return 0;
}
