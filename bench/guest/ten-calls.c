// The calls of testdata/ten-calls.syz in a bare loop with KCOV on. Prints the rounds a second with
// a fork for each, with a vfork for each, and in one process. It is meant for a guest.

#include <fcntl.h>
#include <linux/kcov.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define TRACE_WORDS (64ul << 10)

static int kcov;
static volatile uint64_t *trace;

static long check(long result, const char *what)
{
	if (result < 0) {
		perror(what);
		_exit(1);
	}
	return result;
}

static void ten_calls(void)
{
	static char data[64];
	int ends[2], pair[2];
	trace[0] = 0;
	check(pipe(ends), "pipe");
	check(write(ends[1], data, sizeof(data)), "write");
	check(read(ends[0], data, sizeof(data)), "read");
	check(socketpair(AF_UNIX, SOCK_STREAM, 0, pair), "socketpair");
	check(sendto(pair[0], data, sizeof(data), 0, NULL, 0), "sendto");
	check(recvfrom(pair[1], data, sizeof(data), 0, NULL, NULL), "recvfrom");
	int counter = check(syscall(SYS_eventfd, 1), "eventfd");
	check(read(counter, data, sizeof(uint64_t)), "read");
	int file = check(openat(AT_FDCWD, "./f", O_CREAT | O_RDWR, 0600), "openat");
	check(write(file, data, sizeof(data)), "write");
	check(trace[0] > 0 ? 0 : -1, "KCOV traced nothing");
}

static void start_tracing(void)
{
	check(ioctl(kcov, KCOV_ENABLE, KCOV_TRACE_PC), "KCOV_ENABLE");
}

static _Noreturn void be_child(void)
{
	start_tracing();
	ten_calls();
	_exit(0);
}

static void reap(pid_t child)
{
	int status;
	check(waitpid(check(child, "fork"), &status, 0), "waitpid");
	if (status != 0)
		_exit(1);
}

static void with_fork(void)
{
	pid_t child = fork();
	if (child == 0)
		be_child();
	reap(child);
}

static void with_vfork(void)
{
	pid_t child = vfork();
	if (child == 0)
		be_child();
	reap(child);
}

static void in_one_process(void)
{
	ten_calls();
	check(syscall(SYS_close_range, kcov + 1, ~0u, 0), "close_range");
}

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static void measure(const char *name, void (*round)(void))
{
	// An emulator translates the code as it first runs.
	for (int i = 0; i < 20; i++)
		round();
	double start = now(), elapsed;
	long rounds = 0;
	for (; (elapsed = now() - start) < SECONDS; rounds++)
		round();
	dprintf(STDOUT_FILENO, "%s %.1f\n", name, rounds / elapsed);
}

int main(void)
{
	kcov = check(open("/sys/kernel/debug/kcov", O_RDWR), "/sys/kernel/debug/kcov");
	check(ioctl(kcov, KCOV_INIT_TRACE, TRACE_WORDS), "KCOV_INIT_TRACE");
	trace = mmap(NULL, TRACE_WORDS * sizeof(*trace), PROT_READ | PROT_WRITE, MAP_SHARED, kcov, 0);
	check(trace == MAP_FAILED ? -1 : 0, "mmap");
	measure("fork", with_fork);
	measure("vfork", with_vfork);
	start_tracing();
	measure("process", in_one_process);
	return 0;
}
