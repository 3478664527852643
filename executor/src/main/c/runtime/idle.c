#include "runtime/idle.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/system.h"

#define IDLE_POLL_MICROS 200

// A thread of the program may never sleep.
#define IDLE_LIMIT_MICROS 300000

static bool others_run(int loadavg)
{
	char text[96] = "";
	int runnable;
	return pread(loadavg, text, sizeof(text) - 1, 0) > 0 &&
	       sscanf(text, "%*s %*s %*s %d", &runnable) == 1 && runnable > 1;
}

void await_idle(void)
{
	int error = errno;
	int loadavg = open("/proc/loadavg", O_RDONLY);
	uint64_t deadline = now_micros() + IDLE_LIMIT_MICROS;
	while (usleep(IDLE_POLL_MICROS) == 0 && others_run(loadavg) && now_micros() < deadline)
		continue;
	close(loadavg);
	errno = error;
}
