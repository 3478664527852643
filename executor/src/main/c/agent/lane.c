#include "agent/lane.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/call.h"
#include "agent/nursery.h"
#include "agent/support.h"
#include "agent/watcher.h"
#include "agent/worker.h"
#include "agent/world.h"
#include "environment/filesystems.h"
#include "runtime/directory.h"
#include "runtime/effects.h"
#include "runtime/system.h"

// A killed process that lives longer may be waiting for a FUSE server that is gone.
#define DEATH_WAIT_MICROS 1000000

// For namespaces and devices, which are slow on a busy host and no part of a program's own time.
#define SET_UP_LIMIT_MICROS 60000000

static struct lane lanes[LANES];
static atomic_uint child_events;
static bool storage_soiled;

static void on_child_event(int signal)
{
	(void)signal;
	child_events++;
	for (int i = 0; i < LANES; i++)
		lanes[i].board->events++;
}

bool lanes_set_up(bool traced)
{
	struct board *boards = allocate_shared(LANES * sizeof(struct board));
	for (int i = 0; i < LANES; i++)
		lanes[i].board = &boards[i];
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = on_child_event}, NULL);
	for (int i = 0; i < LANES && traced; i++) {
		if (!kcov_open(lanes[i].traces, FIRST_KCOV_FD + i * MAX_THREADS))
			return false;
	}
	for (int i = 0; i < LANES; i++)
		lanes[i].traced = traced;
	return true;
}

struct lane *lane_get(enum lane_kind kind)
{
	return &lanes[kind];
}

static bool has_changed(pid_t child, int changes)
{
	siginfo_t info = {0};
	return waitid(P_PID, child, &info, changes | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static bool await_change(pid_t child, int changes, uint64_t micros)
{
	for (uint64_t deadline = now_micros() + micros;;) {
		unsigned events = child_events;
		if (has_changed(child, changes))
			return true;
		uint64_t now = now_micros();
		if (now >= deadline)
			return false;
		futex_wait(&child_events, events, deadline - now);
	}
}

bool lane_await_child(pid_t child, uint64_t micros)
{
	return await_change(child, WEXITED | WSTOPPED, micros);
}

int lane_reap(pid_t child)
{
	while (!await_change(child, WEXITED, DEATH_WAIT_MICROS))
		fuse_abort_connections();
	int status = SIGKILL;
	waitpid(child, &status, 0);
	return status;
}

void lane_retire(struct lane *lane)
{
	if (!lane->pid)
		return;
	// The process may have left its group, and its children may be all that is left of it.
	kill(-lane->pid, SIGKILL);
	kill(lane->pid, SIGKILL);
	lane_reap(lane->pid);
	lane->pid = 0;
	if (!remove_directory(lane->directory) && errno != ENOENT)
		storage_soiled = true;
}

static void start_worker(struct lane *lane, unsigned isolated)
{
	struct board *board = lane->board;
	lane->programs = 0;
	memset(board->threads, 0, sizeof(board->threads));
	board->threads[0].state = THREAD_BUSY;
	board->single_use = lane == &lanes[LANE_SINGLE_USE];
	board->spoiled = false;
	board->failure[0] = 0;
	snprintf(lane->directory, sizeof(lane->directory), WORK_ROOT "/%d", (int)(lane - lanes));
	struct trace *traces = lane->traced ? lane->traces : NULL;
	bool borrows = board->single_use && !(board->request.effects & EFFECT_ADDRESS_SPACE);
	pid_t pid = borrows ? nursery_start_worker(board, traces, lane->directory, isolated) : fork();
	if (pid == 0)
		worker_main(board, traces, lane->directory, isolated);
	if (pid < 0)
		snprintf(board->failure, sizeof(board->failure), "%s", explain("cannot fork"));
	lane->pid = pid < 0 ? 0 : pid;
}

static void post(struct board *board, const struct request *request, const void *code, size_t size)
{
	board->request = *request;
	memcpy(board->code, code, size);
	board->code_size = size;
	board->start_micros = 0;
	memset(board->calls, 0, request->calls * sizeof(board->calls[0]));
	for (int i = 0; i < MAX_THREADS; i++)
		board->threads[i].trace_used = 0;
	board->ticket = board->data_used = 0;
	board->started = board->finished = board->stuck = false;
}

// A program can write to its board, so the start that it gives is bounded.
static uint64_t deadline_of(const struct board *board, uint64_t posted, uint64_t now, uint64_t micros)
{
	uint64_t start = board->start_micros ? board->start_micros : now;
	return (start < posted + SET_UP_LIMIT_MICROS ? start : posted + SET_UP_LIMIT_MICROS) + micros;
}

static enum outcome await_program(struct lane *lane, uint64_t micros)
{
	struct board *board = lane->board;
	const uint64_t posted = now_micros();
	for (uint64_t now = posted, deadline; now < (deadline = deadline_of(board, posted, now, micros));
	     now = now_micros()) {
		unsigned events = board->events;
		if (board->finished)
			return OUTCOME_COMPLETED;
		if (board->stuck)
			return OUTCOME_TIMED_OUT;
		// Asking takes a system call, so it waits for a sign that some child has changed.
		if (lane->child_events_seen != child_events) {
			lane->child_events_seen = child_events;
			if (has_changed(lane->pid, WEXITED | WSTOPPED))
				return board->finished ? OUTCOME_COMPLETED : OUTCOME_EXITED;
		}
		futex_wait(&board->events, events, deadline - now);
		if (board->finished)
			break;
	}
	return board->finished ? OUTCOME_COMPLETED : OUTCOME_TIMED_OUT;
}

// What could not be removed goes with the file system that it is on.
static void renew_soiled_storage(void)
{
	for (int i = 0; i < LANES; i++)
		lane_retire(&lanes[i]);
	const char *failure = world_renew_storage();
	if (failure)
		die("%s", failure);
	storage_soiled = false;
}

enum outcome lane_run(struct lane *lane, const struct request *request, const void *code,
		      size_t size, unsigned isolated)
{
	struct board *board = lane->board;
	if (storage_soiled)
		renew_soiled_storage();
	post(board, request, code, size);
	watcher_begin(board);
	if (lane->pid)
		board_appoint_leader(board);
	else
		start_worker(lane, isolated);
	enum outcome outcome =
		lane->pid ? await_program(lane, request->limit_millis * 1000ull) : OUTCOME_EXITED;
	watcher_end();
	lane->programs++;
	if (outcome != OUTCOME_COMPLETED)
		call_abandon_all(board, lane->traced ? lane->traces : NULL);
	if (outcome != OUTCOME_COMPLETED || board->spoiled)
		lane_retire(lane);
	return outcome;
}
