#include "repro/threads.h"

#include <pthread.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

#include "runtime/system.h"

// Longer than an RCU grace period, which many calls wait for.
#define CALL_GRACE_MICROS 45000
#define CALL_POLL_MICROS 5000

enum { CALLER_IDLE, CALLER_ASKED, CALLER_BUSY };

static struct call_thread {
	bool exists;
	clockid_t clock;
	atomic_uint state;
	void (*call)(void);
} call_threads[12];

static void *make_calls(void *argument)
{
	struct call_thread *thread = argument;
	for (;;) {
		while (thread->state == CALLER_IDLE)
			futex_wait(&thread->state, CALLER_IDLE, 0);
		thread->state = CALLER_BUSY;
		thread->call();
		thread->state = CALLER_IDLE;
		futex_wake(&thread->state);
	}
	return NULL;
}

static struct call_thread *start_call(void (*call)(void))
{
	struct call_thread *thread = call_threads;
	while (thread->state != CALLER_IDLE) {
		if (++thread == call_threads + COUNT(call_threads))
			_exit(0);
	}
	thread->call = call;
	thread->state = CALLER_ASKED;
	if (!thread->exists) {
		pthread_t handle;
		pthread_attr_t attributes;
		pthread_attr_init(&attributes);
		pthread_attr_setstacksize(&attributes, 256 << 10);
		if (pthread_create(&handle, &attributes, make_calls, thread) != 0)
			_exit(1);
		pthread_getcpuclockid(handle, &thread->clock);
		thread->exists = true;
	}
	futex_wake(&thread->state);
	return thread;
}

// Opening a file in /proc would take a descriptor number from under the program, so this goes by
// the thread's CPU time. A thread that gets none while this one sleeps is asleep as well.
static uint64_t cpu_nanos(const struct call_thread *thread)
{
	struct timespec used = {0};
	clock_gettime(thread->clock, &used);
	return used.tv_sec * 1000000000ull + used.tv_nsec;
}

static void await_call(struct call_thread *thread, uint64_t grace_micros)
{
	for (uint64_t asleep = 0, used = 0; asleep <= grace_micros;) {
		unsigned state = thread->state;
		if (state == CALLER_IDLE)
			return;
		futex_wait(&thread->state, state, CALL_POLL_MICROS);
		uint64_t before = used;
		used = thread->state == CALLER_BUSY ? cpu_nanos(thread) : used + 1;
		asleep = used == before ? asleep + CALL_POLL_MICROS : 0;
	}
}

void run_threaded(void (*call)(void), unsigned patience_millis)
{
	await_call(start_call(call), CALL_GRACE_MICROS + patience_millis * 1000ull);
}

void run_async(void (*call)(void))
{
	struct call_thread *thread = start_call(call);
	while (thread->state == CALLER_ASKED)
		sched_yield();
}

void await_threads(void)
{
	for (size_t i = 0; i < COUNT(call_threads); i++)
		await_call(&call_threads[i], CALL_GRACE_MICROS);
}
