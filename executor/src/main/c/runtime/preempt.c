// A breakpoint wakes a real-time thread, the holder, which takes the CPU as soon as the kernel lets
// it. It cannot keep the CPU, since the other calls and the kernel's threads must run. So it also
// wakes whenever the victim is switched in, which is before the victim runs another instruction.
#include "runtime/preempt.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "runtime/system.h"

// The victim is switched in only when all else sleeps. Once the holder has spent this long on that,
// the other calls have ended or wait for the victim, and an RCU grace period has had time to pass.
#define HOLD_IDLE_NANOS 12000000
// A longer turn means that the host ran something else.
#define MAX_TURN_NANOS 400000
#define HOLD_LIMIT_MICROS 1000000
#define VICTIM_POLL_MICROS 10000

enum victim_state { VICTIM_EXPECTED, VICTIM_RUNNING, VICTIM_STOPPED, VICTIM_RETURNED };

static struct {
	atomic_uint state;
	atomic_bool stopped;
	pid_t thread;
	clockid_t clock;
} victim = {.state = VICTIM_RETURNED};

static uint64_t clock_nanos(clockid_t clock)
{
	struct timespec used = {0};
	clock_gettime(clock, &used);
	return used.tv_sec * 1000000000ull + used.tv_nsec;
}

static void announce_victim(enum victim_state state)
{
	victim.state = state;
	futex_wake(&victim.state);
}

static bool await_event(int fd, int millis)
{
	struct pollfd event = {.fd = fd, .events = POLLIN};
	return poll(&event, 1, millis) == 1 && (event.revents & POLLIN);
}

static void *hold_victim(void *unused)
{
	if (!await_event(BREAKPOINT_FD, -1))
		return unused;
	victim.stopped = true;
	ioctl(BREAKPOINT_FD, PERF_EVENT_IOC_DISABLE, 0);
	ioctl(SWITCHES_FD, PERF_EVENT_IOC_ENABLE, 0);
	// It stays so after the hold, so that a call which waits for its lock goes first.
	sched_setscheduler(victim.thread, SCHED_IDLE, &(struct sched_param){0});
	announce_victim(VICTIM_STOPPED);
	uint64_t end = now_micros() + HOLD_LIMIT_MICROS, used = clock_nanos(CLOCK_THREAD_CPUTIME_ID);
	for (uint64_t idle = 0; victim.state == VICTIM_STOPPED && idle < HOLD_IDLE_NANOS && now_micros() < end;) {
		await_event(SWITCHES_FD, 100);
		uint64_t turn = clock_nanos(CLOCK_THREAD_CPUTIME_ID) - used;
		used += turn;
		idle += turn < MAX_TURN_NANOS ? turn : MAX_TURN_NANOS;
	}
	ioctl(SWITCHES_FD, PERF_EVENT_IOC_DISABLE, 0);
	return unused;
}

// An event wakes nobody unless it has a ring. A read-only ring never fills up.
static bool open_event(struct perf_event_attr *event, int fd)
{
	event->size = sizeof(*event);
	event->disabled = true;
	return reserve_fd(syscall(SYS_perf_event_open, event, 0, -1, -1, 0), fd) &&
	       mmap(NULL, 2 * getpagesize(), PROT_READ, MAP_SHARED, fd, 0) != MAP_FAILED;
}

static bool start_holder(void)
{
	setrlimit(RLIMIT_RTPRIO, &(struct rlimit){1, 1});
	setrlimit(RLIMIT_NICE, &(struct rlimit){20, 20});
	pthread_t holder;
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 64 << 10);
	return pthread_create(&holder, &attributes, hold_victim, NULL) == 0 &&
	       pthread_setschedparam(holder, SCHED_FIFO, &(struct sched_param){1}) == 0;
}

void preempt_share_cpu(void)
{
	cpu_set_t first;
	CPU_ZERO(&first);
	CPU_SET(0, &first);
	sched_setaffinity(0, sizeof(first), &first);
}

void preempt_expect(void)
{
	victim.stopped = false;
	victim.state = VICTIM_EXPECTED;
}

void preempt_arm(uint64_t address)
{
	struct perf_event_attr breakpoint = {
		.type = PERF_TYPE_BREAKPOINT,
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = address,
		.bp_len = sizeof(long),
		.sample_period = 1,
		.wakeup_events = 1,
	};
	struct perf_event_attr switches = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.context_switch = true,
		.watermark = true,
		.wakeup_watermark = 1,
	};
	preempt_share_cpu();
	victim.thread = syscall(SYS_gettid);
	pthread_getcpuclockid(pthread_self(), &victim.clock);
	bool ready = open_event(&breakpoint, BREAKPOINT_FD) && open_event(&switches, SWITCHES_FD) &&
		     start_holder();
	victim.state = VICTIM_RUNNING;
	if (ready)
		ioctl(BREAKPOINT_FD, PERF_EVENT_IOC_ENABLE, 0);
}

bool preempt_disarm(void)
{
	int error = errno;
	ioctl(BREAKPOINT_FD, PERF_EVENT_IOC_DISABLE, 0);
	sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
	announce_victim(VICTIM_RETURNED);
	errno = error;
	return victim.stopped;
}

void preempt_await(void)
{
	if (victim.state >= VICTIM_STOPPED)
		return;
	preempt_share_cpu();
	uint64_t used = 0;
	for (unsigned state; (state = victim.state) < VICTIM_STOPPED;) {
		futex_wait(&victim.state, state, VICTIM_POLL_MICROS);
		if (victim.state != VICTIM_RUNNING)
			continue;
		uint64_t before = used;
		used = clock_nanos(victim.clock);
		if (used == before)
			return;
	}
}
