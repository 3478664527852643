#include "agent/kcov.h"

#include <fcntl.h>
#include <linux/kcov.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "environment/usb_bus.h"
#include "runtime/system.h"

#define PAGE 4096

// In words. Later threads are only used while earlier ones are blocked, so they see fewer calls.
#define FIRST_TRACE_SIZE (512 << 10)
#define SECOND_TRACE_SIZE (128 << 10)
#define LATER_TRACE_SIZE (32 << 10)

// A kernel that syz-diff builds traces its work items as those of this USB bus; see workers.h.
#define WORKER_INSTANCE 0xffff

enum trace_mode kcov_mode(enum collect collect)
{
	if (collect == COLLECT_NOTHING)
		return TRACE_OFF;
	return collect == COLLECT_COMPARISONS ? TRACE_COMPARISONS : TRACE_POINTS;
}

static size_t bytes_of(const struct trace *trace)
{
	return trace->size * sizeof(uint64_t);
}

static bool open_trace(struct trace *trace, uint32_t size)
{
	trace->size = size;
	trace->fd = open("/sys/kernel/debug/kcov", O_RDWR);
	if (trace->fd < 0 || ioctl(trace->fd, KCOV_INIT_TRACE, (unsigned long)size) != 0)
		return false;
	void *words = mmap(NULL, bytes_of(trace), PROT_READ | PROT_WRITE, MAP_SHARED, trace->fd, 0);
	if (words == MAP_FAILED)
		return false;
	madvise(words, bytes_of(trace), MADV_DONTFORK);
	trace->words = words;
	return true;
}

bool kcov_map_counter(struct trace *trace)
{
	// KCOV maps a whole trace or nothing.
	char *words = mmap(NULL, bytes_of(trace), PROT_READ | PROT_WRITE, MAP_SHARED, trace->fd, 0);
	if (words == MAP_FAILED)
		return false;
	munmap(words + PAGE, bytes_of(trace) - PAGE);
	trace->counter = (uint64_t *)words;
	return true;
}

// In older kernels, such as 5.10, a second mapping of a trace succeeds but has no pages behind it.
static bool has_pages(volatile uint64_t *counter)
{
	unsigned char resident = 0;
	return mincore((void *)counter, PAGE, &resident) == 0 && (resident & 1);
}

// Lets workers inherit the first page of each trace's only mapping.
static void share_first_pages(struct trace traces[MAX_THREADS])
{
	munmap((void *)traces[0].counter, PAGE);
	for (int i = 0; i < MAX_THREADS; i++) {
		madvise(traces[i].words, PAGE, MADV_DOFORK);
		traces[i].counter = traces[i].words;
	}
}

bool kcov_open(struct trace traces[MAX_THREADS], int first_fd)
{
	for (int i = 0; i < MAX_THREADS; i++) {
		uint32_t size = i == 0 ? FIRST_TRACE_SIZE : i <= 2 ? SECOND_TRACE_SIZE : LATER_TRACE_SIZE;
		if (!open_trace(&traces[i], size) || !reserve_fd(traces[i].fd, first_fd + i))
			return false;
		traces[i].fd = first_fd + i;
	}
	if (!kcov_map_counter(&traces[0]))
		return false;
	if (!has_pages(traces[0].counter))
		share_first_pages(traces);
	return true;
}

bool kcov_switch(const struct trace *trace, enum trace_mode from, enum trace_mode to)
{
	if (from != TRACE_OFF && ioctl(trace->fd, KCOV_DISABLE, 0ul) != 0)
		return false;
	unsigned long kind = to == TRACE_POINTS ? KCOV_TRACE_PC : KCOV_TRACE_CMP;
	return to == TRACE_OFF || ioctl(trace->fd, KCOV_ENABLE, kind) == 0;
}

bool kcov_open_remote(struct trace *trace, uint32_t size, uint32_t section_size)
{
	int instances[1 + MAX_USB_BUSES] = {WORKER_INSTANCE};
	union {
		struct kcov_remote_arg arg;
		char room[sizeof(struct kcov_remote_arg) + COUNT(instances) * sizeof(uint64_t)];
	} remote = {.arg = {
			    .trace_mode = KCOV_TRACE_PC,
			    .area_size = section_size,
			    .num_handles = 1 + usb_bus_numbers(instances + 1),
			    .common_handle = kcov_remote_handle(KCOV_SUBSYSTEM_COMMON, getpid()),
		    }};
	for (uint32_t i = 0; i < remote.arg.num_handles; i++)
		remote.arg.handles[i] = kcov_remote_handle(KCOV_SUBSYSTEM_USB, instances[i]);
	return open_trace(trace, size) && ioctl(trace->fd, KCOV_REMOTE_ENABLE, &remote) == 0;
}

uint32_t kcov_capacity(const struct trace *trace, enum trace_mode mode)
{
	return (trace->size - 1) / (mode == TRACE_COMPARISONS ? COMPARISON_WORDS : 1);
}
