#include "runtime/fault.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/system.h"

static bool set_fault_knob(const char *kind, const char *knob, const char *value)
{
	char path[96];
	snprintf(path, sizeof(path), "/sys/kernel/debug/%s/%s", kind, knob);
	return write_text(path, value);
}

bool fault_set_up(void)
{
	// The stack dump that announces a fault takes longer than the program, and looks like a crash.
	static const char *const kinds[] = {"failslab", "fail_page_alloc", "fail_futex",
					    "fail_usercopy", "fail_make_request", "fail_io_timeout"};
	for (size_t i = 0; i < COUNT(kinds); i++)
		set_fault_knob(kinds[i], "verbose", "0");
	set_fault_knob("fail_futex", "ignore-private", "N");
	set_fault_knob("fail_page_alloc", "ignore-gfp-highmem", "N");
	set_fault_knob("fail_page_alloc", "min-order", "0");
	bool pages = set_fault_knob("fail_page_alloc", "ignore-gfp-wait", "N");
	return set_fault_knob("failslab", "ignore-gfp-wait", "N") || pages;
}

void fault_arm(int fd, unsigned nth)
{
	static __thread int opened;
	if (opened != fd && reserve_fd(open("/proc/thread-self/fail-nth", O_RDWR), fd))
		opened = fd;
	// A dry run maps the pages that disarming needs: a page fault would use up the count.
	fault_disarm(fd);
	char count[16];
	if (pwrite(fd, count, snprintf(count, sizeof(count), "%u", nth), 0) < 0)
		opened = 0;
}

bool fault_disarm(int fd)
{
	int error = errno;
	char left[16] = "";
	bool reached = pread(fd, left, sizeof(left), 0) > 0 && left[0] == '0';
	// The copy of the "0" can itself be the fault.
	if (pwrite(fd, "0", 1, 0) < 0 && pwrite(fd, "0", 1, 0) < 0)
		reached = false;
	errno = error;
	return reached;
}
