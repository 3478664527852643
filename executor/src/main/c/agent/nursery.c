#include "agent/nursery.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/support.h"
#include "agent/worker.h"
#include "agent/world.h"
#include "runtime/memory.h"
#include "runtime/system.h"

// Bounds the mappings that pseudo-calls may leak into the shared address space.
#define BIRTHS_PER_NURSERY 500

#define BIRTH_WAIT_MICROS 5000000

// From the linker: the writable part of the executable.
extern char __data_start[], _end[];

static pid_t nursery;
static unsigned births;

struct order {
	struct board *board;
	struct trace *traces;
	const char *directory;
};

struct saved_range {
	uint64_t *live, *copy;
	size_t words;
};

static void copy_words(uint64_t *to, const uint64_t *from, size_t words)
{
	for (size_t i = 0; i < words; i++)
		to[i] = from[i];
}

static struct saved_range save(void *start, void *end)
{
	size_t words = ((char *)end - (char *)start) / sizeof(uint64_t);
	struct saved_range range = {start, allocate_private((words + 1) * sizeof(uint64_t)), words};
	copy_words(range.copy, range.live, words);
	return range;
}

// A static executable's first use of the heap is for the main thread's own variables, which end at
// its control block and take less than a page.
static void *heap_start(void)
{
	uintptr_t block = (uintptr_t)pthread_self();
	return (void *)(block & ~(uintptr_t)4095);
}

// The child shares errno with this process, so this must not set it.
static void await_order(atomic_uint *births_ordered, unsigned served)
{
	while (*births_ordered == served) {
		register long no_timeout __asm__("r10") = 0;
		long result = SYS_futex;
		__asm__ volatile("syscall"
				 : "+a"(result)
				 : "D"(births_ordered), "S"(FUTEX_WAIT), "d"(served), "r"(no_timeout)
				 : "rcx", "r11", "memory");
	}
}

static int be_born(void *argument)
{
	const struct order *order = argument;
	worker_main(order->board, order->traces, order->directory, order->board->birth_isolated);
}

static _Noreturn void serve_births(struct order order)
{
	struct board *board = order.board;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	world_detach();
	for (int i = 0; order.traces && i < MAX_THREADS; i++) {
		if (!order.traces[i].counter && !kcov_map_counter(&order.traces[i]))
			_exit(1);
	}
	// A worker may be killed with the C library's locks held, so its variables are saved as well.
	const struct saved_range saved[] = {
		save(__data_start, worker_stacks),
		save(worker_stacks + MAX_THREADS, _end),
		save(heap_start(), sbrk(0)),
	};
	for (;;) {
		unsigned served = board->births;
		for (size_t i = 0; i < COUNT(saved); i++)
			copy_words(saved[i].live, saved[i].copy, saved[i].words);
		// Changing user ids clears this flag, which belongs to the address space.
		prctl(PR_SET_DUMPABLE, 1);
		board->newborn = memory_map_area() ? clone(be_born, worker_stacks + 1,
							  CLONE_VM | CLONE_PARENT | SIGCHLD, &order)
						   : -1;
		futex_wake(&board->newborn);
		await_order(&board->births, served);
	}
}

void nursery_close(void)
{
	if (nursery > 0) {
		kill(nursery, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(nursery, NULL, 0));
	}
	nursery = 0;
	births = 0;
}

static bool has_ended(pid_t child)
{
	siginfo_t info = {0};
	return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

pid_t nursery_start_worker(struct board *board, struct trace *traces, const char *directory,
			   unsigned isolated)
{
	if (++births > BIRTHS_PER_NURSERY || (nursery && has_ended(nursery)))
		nursery_close();
	board->newborn = 0;
	board->birth_isolated = isolated;
	board->births++;
	if (nursery)
		futex_wake(&board->births);
	else if ((nursery = world_fork_outside()) == 0)
		serve_births((struct order){board, traces, directory});
	uint64_t deadline = now_micros() + BIRTH_WAIT_MICROS;
	while (nursery > 0 && !board->newborn && now_micros() < deadline)
		futex_wait(&board->newborn, 0, BIRTH_WAIT_MICROS);
	pid_t child = board->newborn;
	if (child > 1)
		return child;
	nursery_close();
	return -1;
}
