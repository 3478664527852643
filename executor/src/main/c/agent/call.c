#include "agent/call.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/capture.h"
#include "agent/modules.h"
#include "agent/remote.h"
#include "runtime/fault.h"
#include "runtime/preempt.h"
#include "runtime/system.h"

bool call_prepare(struct caller *caller)
{
	enum trace_mode from = caller->mode, to = kcov_mode(caller->board->request.collect);
	caller->mode = to;
	if (to != TRACE_OFF && !caller->trace->counter && !kcov_map_counter(caller->trace))
		return false;
	return from == to || kcov_switch(caller->trace, from, to);
}

static bool is_ours(uint32_t fd)
{
	return fd <= STDERR_FILENO || (fd >= FIRST_RESERVED_FD && fd < FD_LIMIT);
}

// Only here are the arguments known, so the host cannot tell.
static bool touches_our_fds(const struct call *call)
{
	switch (call->number) {
	case SYS_close:
		return is_ours(call->args[0]);
	case SYS_dup2:
	case SYS_dup3:
		return is_ours(call->args[1]);
	case SYS_close_range:
		// Flags could also give this thread a descriptor table of its own.
		return is_ours(call->args[0]) || (uint32_t)call->args[1] >= FIRST_RESERVED_FD || call->args[2];
	case SYS_fcntl:
	case SYS_flock:
	case SYS_ioctl:
		return is_ours(call->args[0]);
	default:
		return false;
	}
}

// A call may keep half of the room that is left, so that a long one does not blind the rest.
static uint32_t end_of_trace(const struct trace *trace, enum trace_mode mode, uint32_t start)
{
	uint64_t end = trace->words ? trace->words[0] : *trace->counter;
	uint64_t limit = start + (kcov_capacity(trace, mode) - start) / 2;
	return end < start ? start : end < limit ? end : limit;
}

static bool settle(struct call_record *record, enum call_state state)
{
	unsigned running = CALL_RUNNING;
	return atomic_compare_exchange_strong(&record->state, &running, state);
}

void call_run(const struct caller *caller, const struct call *call)
{
	struct board *board = caller->board;
	struct thread_slot *slot = &board->threads[caller->thread];
	struct call_record *record = &board->calls[call->index];
	const int fault_fd = FIRST_FAULT_FD + caller->thread;
	const bool traced = caller->mode != TRACE_OFF;

	record->thread = caller->thread;
	record->trace_start = record->trace_end = slot->trace_used;
	record->remote_start = remote_position();
	if (call->capture)
		capture_begin(board, call);
	if (call->preempt_at)
		preempt_arm(modules_to_loaded(call->preempt_at));
	if (call->fail_nth)
		fault_arm(fault_fd, call->fail_nth);
	// This drops whatever the thread has traced since its last call.
	if (traced)
		*caller->trace->counter = slot->trace_used;
	record->state = CALL_RUNNING;
	long value = interpreter_invoke(call);
	if (traced)
		slot->trace_used = end_of_trace(caller->trace, caller->mode, slot->trace_used);
	int error = value == -1 ? errno : 0;
	bool fault_injected = call->fail_nth && fault_disarm(fault_fd);

	if (call->preempt_at && preempt_disarm())
		record->blocked = true;
	if (call->capture)
		capture_end(call, record, !error);
	if (!error && touches_our_fds(call))
		board->spoiled = true;
	if (!settle(record, CALL_RETURNING))
		return;
	record->trace_end = slot->trace_used;
	record->value = value;
	record->error = error;
	record->fault_injected = fault_injected;
	if (!error)
		interpreter_keep_results(call, value);
	record->state = CALL_FINISHED;
}

void call_abandon_all(struct board *board, const struct trace *traces)
{
	enum trace_mode mode = kcov_mode(board->request.collect);
	for (uint32_t i = 0; i < board->request.calls && i < MAX_CALLS; i++) {
		struct call_record *record = &board->calls[i];
		if (record->state == CALL_RUNNING && settle(record, CALL_ABANDONED) && traces &&
		    mode != TRACE_OFF && record->thread < MAX_THREADS)
			record->trace_end = end_of_trace(&traces[record->thread], mode, record->trace_start);
	}
}
