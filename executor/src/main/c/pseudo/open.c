#include "pseudo/open.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "environment/loop.h"
#include "runtime/system.h"

#define BY_BLOCK_NUMBER 0xb
#define BY_CHARACTER_NUMBER 0xc
#define OPEN_PATH_SIZE 256

static int open_device(const char *path, int flags)
{
	int fd = open(path, flags & ~O_CREAT, 0);
	if (fd >= 0 && strncmp(path, "/dev/loop", strlen("/dev/loop")) == 0)
		loop_note_use();
	return fd;
}

// The links in /dev/char and /dev/block are udev's work, and most guests have none.
static int open_device_by_number(const char *kind, uint8_t major, uint8_t minor)
{
	char path[OPEN_PATH_SIZE], event[OPEN_PATH_SIZE];
	snprintf(path, sizeof(path), "/sys/dev/%s/%d:%d/uevent", kind, major, minor);
	read_text(AT_FDCWD, path, event, sizeof(event));
	const char *name = strstr(event, "DEVNAME=");
	if (!name) {
		errno = ENOENT;
		return -1;
	}
	name += strlen("DEVNAME=");
	snprintf(path, sizeof(path), "/dev/%.*s", (int)strcspn(name, "\n"), name);
	return open_device(path, O_RDWR);
}

long syz_open_dev(long pattern, long id, long flags)
{
	if (pattern == BY_BLOCK_NUMBER || pattern == BY_CHARACTER_NUMBER)
		return open_device_by_number(pattern == BY_BLOCK_NUMBER ? "block" : "char", id, flags);
	char path[OPEN_PATH_SIZE] = "";
	strncat(path, (const char *)pattern, sizeof(path) - 1);
	unsigned long digits = id;
	for (char *mark; (mark = strchr(path, '#')); digits /= 10)
		*mark = '0' + digits % 10;
	return open_device(path, flags);
}

static bool is_own_child(pid_t pid)
{
	siginfo_t info;
	return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

long syz_open_procfs(long pid, long file)
{
	// A number is otherwise looked up among our threads, so that it cannot name the agent.
	char path[OPEN_PATH_SIZE];
	if ((pid_t)pid == 0 || (pid_t)pid == -1)
		strcpy(path, (pid_t)pid == 0 ? "/proc/self/" : "/proc/thread-self/");
	else
		snprintf(path, sizeof(path), "/proc/%s%d/", is_own_child(pid) ? "" : "self/task/", (pid_t)pid);
	strncat(path, (const char *)file, sizeof(path) - 1 - strlen(path));
	int fd = open(path, O_RDWR);
	return fd >= 0 ? fd : open(path, O_RDONLY);
}

long syz_open_pts(long master, long flags)
{
	int number;
	if (ioctl(master, TIOCGPTN, &number) != 0 || ioctl(master, TIOCSPTLCK, &(int){0}) != 0)
		return -1;
	char path[OPEN_PATH_SIZE];
	snprintf(path, sizeof(path), "/dev/pts/%d", number);
	return open(path, flags, 0);
}
