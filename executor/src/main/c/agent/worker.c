#include "agent/worker.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/call.h"
#include "agent/support.h"
#include "agent/world.h"
#include "environment/bluetooth.h"
#include "environment/environment.h"
#include "environment/netdevices.h"
#include "environment/wifi.h"
#include "runtime/directory.h"
#include "runtime/effects.h"
#include "runtime/memory.h"
#include "runtime/preempt.h"
#include "runtime/system.h"

// How long a call may sleep before the program goes on without it. Fuzzing wants speed. A fresh
// run wants the same result every time, so it stays clear of the 10 and 60 ms that programs use.
#define GRACE_MICROS 2000
#define FRESH_GRACE_MICROS 30000
#define UNTHREADED_GRACE_MICROS 500000

// Ends the calls that are still asleep when their program is over.
#define INTERRUPT_SIGNAL SIGRTMAX
#define INTERRUPT_ATTEMPTS 20
#define INTERRUPT_WAIT_MICROS 1000

// The steps by which an async call and the leader after it set off together.
enum rendezvous { RENDEZVOUS_NONE, RENDEZVOUS_CALLED, RENDEZVOUS_MET };

static struct {
	struct board *board;
	struct trace *traces;
	const char *directory;
	pid_t pid;
	// Only the leader touches these.
	bool in_program, drained;
	unsigned tickets;
	uint32_t longest_patience_micros;
	atomic_uint rendezvous;
	atomic_bool ending;
} worker;

_Alignas(4096) char worker_stacks[MAX_THREADS][STACK_SIZE];

static _Noreturn void fail(const char *what)
{
	snprintf(worker.board->failure, sizeof(worker.board->failure), "%s: %s", what, strerror(errno));
	_exit(1);
}

static void *serve(void *thread);

static int count_threads(enum thread_state state)
{
	int count = 0;
	for (int i = 0; i < MAX_THREADS; i++)
		count += worker.board->threads[i].state == state;
	return count;
}

// A leader that has blocked cannot start its successor, so there must be one beforehand.
static bool keep_spare_thread(void)
{
	for (uintptr_t i = 0; i < MAX_THREADS; i++) {
		struct thread_slot *slot = &worker.board->threads[i];
		if (slot->state == THREAD_IDLE)
			return true;
		if (slot->state != THREAD_ABSENT)
			continue;
		pthread_t thread;
		pthread_attr_t attributes;
		pthread_attr_init(&attributes);
		pthread_attr_setstack(&attributes, worker_stacks[i], STACK_SIZE);
		slot->state = THREAD_IDLE;
		if (pthread_create(&thread, &attributes, serve, (void *)i) == 0)
			return true;
		slot->state = THREAD_ABSENT;
		break;
	}
	return false;
}

static unsigned post_ticket(uint32_t thread, uint32_t call, uint32_t grace_micros)
{
	unsigned ticket = ++worker.tickets;
	worker.board->ticket_thread = thread;
	worker.board->ticket_call = call;
	worker.board->ticket_grace_micros = grace_micros;
	worker.board->ticket = ticket;
	return ticket;
}

static void run_with_reruns(const struct caller *caller, const struct call *call)
{
	call_run(caller, call);
	for (uint32_t i = 0; i < call->reruns && !worker.ending; i++)
		interpreter_invoke(call);
}

// With two CPUs both threads leave the rendezvous at once. With one, the async call goes first.
static void hand_over(void)
{
	worker.rendezvous = RENDEZVOUS_CALLED;
	board_appoint_leader(worker.board);
	while (worker.rendezvous == RENDEZVOUS_CALLED)
		sched_yield();
	worker.rendezvous = RENDEZVOUS_NONE;
}

static void meet_async_caller(void)
{
	if (worker.rendezvous != RENDEZVOUS_CALLED)
		return;
	worker.rendezvous = RENDEZVOUS_MET;
	while (worker.rendezvous == RENDEZVOUS_MET)
		sched_yield();
}

// Returns whether this thread still leads.
static bool make_call(const struct caller *caller, struct call *call, bool has_spare)
{
	const struct request *request = &worker.board->request;
	uint32_t patience = call->patience_millis * 1000;
	if (!has_spare)
		call->preempt_at = 0;
	if (call->preempt_at)
		preempt_expect();
	if ((call->async || call->preempt_at) && has_spare) {
		if (patience > worker.longest_patience_micros)
			worker.longest_patience_micros = patience;
		hand_over();
		run_with_reruns(caller, call);
		return false;
	}
	uint32_t grace = !request->threaded ? UNTHREADED_GRACE_MICROS
			 : request->fresh   ? FRESH_GRACE_MICROS
					    : GRACE_MICROS;
	unsigned ticket = post_ticket(caller->thread, call->index, grace + patience);
	run_with_reruns(caller, call);
	return atomic_compare_exchange_strong(&worker.board->ticket, &ticket, 0);
}

static bool interrupt_others(uint32_t self)
{
	for (int attempt = 0; count_threads(THREAD_BUSY) > 1; attempt++) {
		if (attempt == INTERRUPT_ATTEMPTS)
			return false;
		for (uint32_t i = 0; i < MAX_THREADS; i++) {
			if (i != self && worker.board->threads[i].state == THREAD_BUSY)
				syscall(SYS_tgkill, worker.pid, worker.board->threads[i].id, INTERRUPT_SIGNAL);
		}
		if (attempt == 0)
			sched_yield();
		else
			usleep(INTERRUPT_WAIT_MICROS);
	}
	return true;
}

static bool clean_directory(unsigned effects)
{
	if (effects & EFFECT_DIRECTORY) {
		if (!remove_directory(worker.directory) || mkdir(worker.directory, 0777) != 0 ||
		    chdir(worker.directory) != 0)
			return false;
	} else if (!(effects & EFFECT_FILES)) {
		return true;
	} else if (!empty_directory(".")) {
		return false;
	}
	environment_set_up_directory();
	return true;
}

// Cleaning up comes before the answer, so that a crash in it is laid to the right program.
static void finish_program(uint32_t self)
{
	struct board *board = worker.board;
	worker.ending = true;
	call_abandon_all(board, worker.traces);
	if (board->single_use) {
		board->spoiled = board->finished = true;
		_exit(0);
	}
	if (board->spoiled || !interrupt_others(self)) {
		board->spoiled = true;
	} else {
		close_program_fds();
		unsigned effects = board->request.effects;
		if (((effects & EFFECT_MAPPINGS) && !memory_map_area()) || !clean_directory(effects))
			board->spoiled = true;
	}
	worker.in_program = false;
	board->threads[self].state = THREAD_IDLE;
	board->finished = true;
	board_notify(board);
}

static void start_program(void)
{
	worker.in_program = true;
	worker.drained = worker.ending = false;
	worker.longest_patience_micros = 0;
	environment_reset(worker.board->request.effects);
	if (worker.board->request.effects & EFFECT_NETWORK)
		netdevices_provide(worker.board->code, worker.board->code_size);
	if (worker.board->request.effects & EFFECT_BLUETOOTH)
		bluetooth_provide();
	if (worker.board->request.effects & EFFECT_WIFI)
		wifi_provide();
	worker.board->start_micros = now_micros();
	interpreter_start(worker.board->code);
}

// Runs the program from where it stands, until it ends or another thread leads. Leaves this idle.
static void lead(struct caller *caller)
{
	struct board *board = worker.board;
	struct thread_slot *slot = &board->threads[caller->thread];
	if (!worker.in_program)
		start_program();
	if (!call_prepare(caller))
		fail("cannot enable KCOV");
	bool has_spare = board->request.threaded && !worker.drained && keep_spare_thread();
	board->started = true;
	meet_async_caller();
	preempt_await();
	for (struct call call; interpreter_next(&call);) {
		if (!make_call(caller, &call, has_spare)) {
			slot->state = THREAD_IDLE;
			return;
		}
	}
	if (worker.drained || count_threads(THREAD_BUSY) == 1) {
		finish_program(caller->thread);
		return;
	}
	// The last calls may have woken those left behind. The watcher says when all is quiet.
	worker.drained = true;
	slot->state = THREAD_IDLE;
	post_ticket(ALL_THREADS, MAX_CALLS,
		    (board->request.fresh ? FRESH_GRACE_MICROS : 0) + worker.longest_patience_micros);
}

static void *serve(void *thread)
{
	uint32_t index = (uintptr_t)thread;
	struct thread_slot *slot = &worker.board->threads[index];
	struct caller caller = {worker.board, index, worker.traces ? &worker.traces[index] : NULL, TRACE_OFF};
	slot->id = syscall(SYS_gettid);
	for (;;) {
		while (slot->state != THREAD_BUSY)
			futex_wait(&slot->state, THREAD_IDLE, 0);
		lead(&caller);
	}
	return NULL;
}

static void on_interrupt(int signal)
{
	(void)signal;
}

void worker_main(struct board *board, struct trace *traces, const char *directory,
		 unsigned isolated)
{
	worker.board = board;
	worker.traces = traces;
	worker.directory = directory;
	worker.pid = getpid();
	for (int i = 0; traces && i < MAX_THREADS; i++)
		traces[i].words = NULL;
	world_detach();
	signal(SIGCHLD, SIG_DFL);
	if (!board->single_use)
		sigaction(INTERRUPT_SIGNAL, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
	if (isolated & EFFECT_NETWORK)
		netdevices_prepare_namespace(board->code, board->code_size);
	const char *failure = world_enter(isolated);
	if (failure)
		fail(failure);
	if (mkdir(directory, 0777) != 0 || chdir(directory) != 0)
		fail("cannot make its directory");
	environment_set_up_directory();
	serve(NULL);
	__builtin_unreachable();
}
