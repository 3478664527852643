#include "agent/support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/reboot.h>
#include <termios.h>
#include <unistd.h>

void die(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	fputs("syz-diff agent: ", stderr);
	vfprintf(stderr, format, args);
	fputs("\n", stderr);
	va_end(args);
	// The exit of init is a kernel panic, which would read as a bug in the kernel.
	if (getpid() == 1 && access("/syz-diff-guest", F_OK) == 0) {
		tcdrain(STDERR_FILENO);
		reboot(RB_AUTOBOOT);
	}
	_exit(2);
}

const char *explain(const char *format, ...)
{
	static char message[512];
	char what[384];
	const char *cause = strerror(errno);
	va_list args;
	va_start(args, format);
	vsnprintf(what, sizeof(what), format, args);
	va_end(args);
	snprintf(message, sizeof(message), "%s: %s", what, cause);
	return message;
}

static void *allocate(size_t size, int sharing)
{
	void *memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (memory == MAP_FAILED)
		die("%s", explain("cannot map %zu bytes", size));
	return memory;
}

void *allocate_private(size_t size)
{
	void *memory = allocate(size, MAP_PRIVATE);
	madvise(memory, size, MADV_DONTFORK);
	return memory;
}

void *allocate_shared(size_t size)
{
	return allocate(size, MAP_SHARED);
}
