#include "runtime/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

uint64_t now_micros(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000ull + now.tv_nsec / 1000;
}

void futex_wait(atomic_uint *word, unsigned value, uint64_t micros)
{
	struct timespec limit = {micros / 1000000, micros % 1000000 * 1000};
	syscall(SYS_futex, word, FUTEX_WAIT, value, micros ? &limit : NULL);
}

void futex_wake(atomic_uint *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

bool write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	bool written = write(fd, text, strlen(text)) == (ssize_t)strlen(text);
	close_quietly(fd);
	return written;
}

bool read_text(int directory, const char *path, char *text, size_t size)
{
	text[0] = 0;
	int fd = openat(directory, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	ssize_t length = read(fd, text, size - 1);
	close(fd);
	if (length > 0)
		text[length] = 0;
	return length > 0;
}

bool reserve_fd(int fd, int number)
{
	if (fd < 0)
		return false;
	// In a sandbox, the soft limit is what keeps programs off the reserved numbers.
	struct rlimit limit;
	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
	bool moved = dup2(fd, number) == number;
	setrlimit(RLIMIT_NOFILE, &limit);
	if (fd != number)
		close(fd);
	return moved;
}

void close_quietly(int fd)
{
	int error = errno;
	close(fd);
	errno = error;
}

void close_program_fds(void)
{
	if (syscall(SYS_close_range, 3, FIRST_RESERVED_FD - 1, 0) == 0)
		return;
	for (int fd = 3; fd < FIRST_RESERVED_FD; fd++)
		close(fd);
}
