// The recorder of the kernel's own tests. The agent runs it as any other binary. Its job is appended
// to the executable, as RecorderJob.java writes it.

#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "recorder/trace.h"
#include "runtime/sandbox.h"

#define JOB_MAGIC 0x626f6a2d7a7973ull
#define MAX_WORDS 16
#define TAP_INDEX 200

enum step { STEP_PLAN, STEP_RECORD_TO, STEP_LIMIT, STEP_FILE, STEP_COMMAND };

static struct trace trace;

static void end_trace(int number)
{
	(void)number;
	trace.ended = true;
}

static void limit_time(uint32_t millis)
{
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_trace}, NULL);
	// It repeats, in case the first comes just before a wait.
	struct itimerval timer = {{0, 50000}, {millis / 1000, millis % 1000 * 1000}};
	setitimer(ITIMER_REAL, &timer, NULL);
}

// With the name and index that programs find, so that recorded requests hold for them too.
static void create_tap(void)
{
	struct ifreq request = {.ifr_name = "syz_tun", .ifr_flags = IFF_TAP | IFF_NO_PI};
	int fd = open("/dev/net/tun", O_RDWR | O_CLOEXEC);
	ioctl(fd, TUNSETIFINDEX, &(int){TAP_INDEX});
	ioctl(fd, TUNSETIFF, &request);
}

static bool create_file(const char *name, size_t size)
{
	size_t skipped = strlen(name) + 1;
	int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0755);
	return write(fd, name + skipped, size - skipped) == (ssize_t)(size - skipped) && close(fd) == 0;
}

static void run_command(char *words, size_t size)
{
	char *argv[MAX_WORDS + 1] = {0};
	for (size_t count = 0, at = 0; at < size && count < MAX_WORDS; at += strlen(words + at) + 1)
		argv[count++] = words + at;
	trace_command(&trace, argv);
}

static bool take_step(enum step step, char *data, size_t size)
{
	switch (step) {
	case STEP_PLAN:
		memcpy(trace.plan, data, sizeof(trace.plan));
		return true;
	case STEP_RECORD_TO:
		return (trace.record = fopen(data, "we")) != NULL;
	case STEP_LIMIT:
		limit_time(*(uint32_t *)data);
		return true;
	case STEP_FILE:
		return create_file(data, size);
	case STEP_COMMAND:
		run_command(data, size);
		return true;
	}
	return false;
}

int main(void)
{
	int self = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	off_t size = lseek(self, 0, SEEK_END);
	char *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, self, 0);
	struct {
		uint64_t start, magic;
	} trailer = {0};
	if (file != MAP_FAILED)
		memcpy(&trailer, file + size - sizeof(trailer), sizeof(trailer));
	if (trailer.magic != JOB_MAGIC) {
		fputs("the recorder has no job\n", stderr);
		return 1;
	}
	if (sandbox_create_network())
		create_tap();
	for (char *at = file + trailer.start; at < file + size - sizeof(trailer) && !trace.ended;) {
		uint32_t header[2];
		memcpy(header, at, sizeof(header));
		if (!take_step(header[0], at + sizeof(header), header[1])) {
			perror("recorder");
			return 1;
		}
		at += sizeof(header) + header[1];
	}
	return 0;
}
