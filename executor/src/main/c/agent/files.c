#include "agent/files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/link.h"
#include "agent/support.h"
#include "runtime/system.h"

#define MAX_FILE (24 << 20)
#define MAX_LEAK_REPORT (1 << 20)
#define KMEMLEAK "/sys/kernel/debug/kmemleak"

// Kmemleak says nothing of younger objects.
#define LEAK_AGE_MICROS 5000000
#define LEAK_SETTLE_MICROS 1000000

bool files_reply(const char *path, size_t limit)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK);
	if (fd < 0)
		return false;
	char chunk[16 << 10];
	ssize_t size;
	while ((size = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)))) > 0 && reply_size() <= limit)
		reply_bytes(chunk, size);
	int error = errno;
	close(fd);
	errno = error;
	return size >= 0;
}

bool files_create(const char *path, const uint8_t *data, size_t size)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK, 0755);
	if (fd < 0)
		return false;
	ssize_t written;
	while (size > 0 && (written = TEMP_FAILURE_RETRY(write(fd, data, size))) > 0) {
		data += written;
		size -= written;
	}
	int error = errno;
	close(fd);
	errno = error;
	return size == 0;
}

const char *files_read(const uint8_t *payload, size_t length)
{
	const char *path = (const char *)payload;
	if (!memchr(payload, 0, length))
		return "the path is malformed";
	if (!files_reply(path, MAX_FILE))
		return explain("cannot read %s", path);
	errno = EFBIG;
	return reply_size() > MAX_FILE ? explain("cannot read %s", path) : NULL;
}

const char *files_set_tunable(const uint8_t *payload, size_t length)
{
	const char *path = (const char *)payload;
	const uint8_t *end = memchr(payload, 0, length);
	const char *name = end ? strrchr(path, '/') : NULL;
	if (!name)
		return "the path is malformed";
	// A copy of the directory's mount lacks the read-only mounts that keep programs out.
	int directory = syscall(SYS_open_tree, AT_FDCWD, strndupa(path, name - path), OPEN_TREE_CLONE);
	int fd = directory < 0 ? -1 : openat(directory, name + 1, O_WRONLY);
	bool written = fd >= 0 && write(fd, end + 1, payload + length - end - 1) >= 0;
	const char *failure = written ? NULL : explain("cannot set %s", path);
	close(fd);
	close(directory);
	return failure;
}

static void sleep_through_signals(uint64_t micros)
{
	for (uint64_t now = now_micros(), end = now + micros; now < end; now = now_micros())
		usleep(end - now);
}

// An object is reported once it is old enough, and unchanged since the scan before.
static bool scan_twice(void)
{
	uint64_t start = now_micros();
	if (!write_text(KMEMLEAK, "scan"))
		return false;
	uint64_t spent = now_micros() - start;
	sleep_through_signals(spent < LEAK_AGE_MICROS ? LEAK_AGE_MICROS - spent : 0);
	return write_text(KMEMLEAK, "scan");
}

bool files_set_up_leak_check(void)
{
	// What leaked during boot is no program's doing.
	return write_text(KMEMLEAK, "scan=off") && scan_twice() && write_text(KMEMLEAK, "clear");
}

const char *files_check_leaks(void)
{
	char first[2];
	if (!scan_twice())
		return explain("cannot scan for leaks");
	if (!read_text(AT_FDCWD, KMEMLEAK, first, sizeof(first)))
		return NULL;
	// A pointer that was on the move during a scan makes a false report, which the next withdraws.
	sleep_through_signals(LEAK_SETTLE_MICROS);
	if (!write_text(KMEMLEAK, "scan") || !files_reply(KMEMLEAK, MAX_LEAK_REPORT) ||
	    !write_text(KMEMLEAK, "clear"))
		return explain("cannot scan for leaks");
	return NULL;
}
