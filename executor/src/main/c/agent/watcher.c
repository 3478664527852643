#include "agent/watcher.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/support.h"
#include "agent/world.h"
#include "runtime/system.h"

#define POLL_MICROS 1000

// An uninterruptible sleep, as for an RCU grace period, nearly always ends soon and by itself.
#define UNINTERRUPTIBLE_GRACE_MICROS 300000

#define WATCHER_STACK_SIZE (32 << 10)

enum activity { GONE, ASLEEP, UNINTERRUPTIBLE, ACTIVE };

static struct board *_Atomic watched;
static atomic_uint parked;

// What has been seen of the current ticket.
struct observation {
	struct board *board;
	unsigned ticket;
	uint64_t asleep_since;
};

void watcher_begin(struct board *board)
{
	watched = board;
	if (atomic_exchange(&parked, false))
		futex_wake(&parked);
}

void watcher_end(void)
{
	watched = NULL;
}

// The state letter of a thread (R, S, D...), or 0 if it is gone.
static char state_letter(pid_t thread)
{
	// Opening the file costs ten times as much as reading it again.
	static struct {
		pid_t thread;
		int fd;
	} opened[2 * MAX_THREADS];
	int i = thread % COUNT(opened);
	char stat[64] = "";
	if (opened[i].thread != thread || pread(opened[i].fd, stat, sizeof(stat) - 1, 0) < 0) {
		char path[48];
		snprintf(path, sizeof(path), "%d/task/%d/stat", thread, thread);
		if (opened[i].thread)
			close(opened[i].fd);
		opened[i].thread = thread;
		opened[i].fd = openat(world_proc(), path, O_RDONLY);
		if (read(opened[i].fd, stat, sizeof(stat) - 1) < 0)
			return 0;
	}
	// The state follows the thread's name, which may itself hold parentheses.
	const char *name_end = strrchr(stat, ')');
	return name_end && name_end[1] ? name_end[2] : 0;
}

static enum activity activity_of(struct thread_slot *slot)
{
	if (slot->state != THREAD_BUSY)
		return GONE;
	// A thread that waits for the CPU is active, however long the host keeps it waiting.
	char state = slot->id ? state_letter(slot->id) : 'R';
	if (state == 'R')
		return ACTIVE;
	if (state == 'D')
		return UNINTERRUPTIBLE;
	return state == 0 || state == 'Z' || state == 'X' ? GONE : ASLEEP;
}

static enum activity busiest(struct board *board, uint32_t thread)
{
	enum activity most = GONE;
	for (uint32_t i = 0; i < MAX_THREADS && most != ACTIVE; i++) {
		if (thread == ALL_THREADS || thread == i) {
			enum activity activity = activity_of(&board->threads[i]);
			most = activity > most ? activity : most;
		}
	}
	return most;
}

static void take_over(struct board *board, unsigned ticket, uint32_t call)
{
	if (!atomic_compare_exchange_strong(&board->ticket, &ticket, 0))
		return;
	if (call < MAX_CALLS)
		board->calls[call].blocked = true;
	if (board->request.threaded && board_appoint_leader(board))
		return;
	board->stuck = true;
	board_notify(board);
}

static void look(struct observation *seen, struct board *board)
{
	unsigned ticket = board->ticket;
	uint32_t thread = board->ticket_thread, call = board->ticket_call;
	uint64_t grace = board->ticket_grace_micros;
	if (board != seen->board || ticket != seen->ticket) {
		*seen = (struct observation){board, ticket, 0};
		// Reading a thread's state is dear, and most calls are over before the next look.
		if (thread != ALL_THREADS)
			return;
	}
	if (ticket == 0)
		return;
	enum activity activity = busiest(board, thread);
	if (activity == ACTIVE) {
		seen->asleep_since = 0;
		return;
	}
	uint64_t now = now_micros();
	if (!seen->asleep_since)
		seen->asleep_since = now;
	if (activity == UNINTERRUPTIBLE)
		grace += UNINTERRUPTIBLE_GRACE_MICROS;
	if ((activity == GONE && thread == ALL_THREADS) || now - seen->asleep_since >= grace)
		take_over(board, ticket, call);
}

static void *watch(void *unused)
{
	sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
	struct observation seen = {0};
	for (;;) {
		struct board *board = watched;
		if (board) {
			look(&seen, board);
			usleep(POLL_MICROS);
			continue;
		}
		seen.board = NULL;
		parked = true;
		if (!watched)
			futex_wait(&parked, true, 0);
	}
	return unused;
}

void watcher_start(void)
{
	// SIGCHLD must interrupt the main thread, not wait for this one to get the CPU.
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_t thread;
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	static _Alignas(4096) char stack[WATCHER_STACK_SIZE];
	pthread_attr_setstack(&attributes, stack, sizeof(stack));
	if ((errno = pthread_create(&thread, &attributes, watch, NULL)))
		die("%s", explain("cannot start a thread"));
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}
