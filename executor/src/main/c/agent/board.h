// The memory that the supervisor shares with a worker process.
//
// One thread of the worker, the leader, runs calls straight through. Before each it posts a ticket.
// Whoever takes the ticket back decides who leads next: the leader itself when the call returns, or
// the supervisor's watcher when the call has gone to sleep.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "agent/protocol.h"

#define MAX_THREADS 12

// Reserved descriptors, beside those of runtime/system.h.
#define SHARED_NETWORK_FD 206
#define USER_NAMESPACE_FD 207
#define FIRST_KCOV_FD 208
#define FIRST_FAULT_FD (FIRST_KCOV_FD + 2 * MAX_THREADS)

enum thread_state { THREAD_ABSENT, THREAD_IDLE, THREAD_BUSY };

struct thread_slot {
	// A futex. Whoever changes it from IDLE to BUSY makes the thread the leader.
	atomic_uint state;
	atomic_int id;
	// How much of the thread's KCOV trace belongs to this program's finished calls.
	uint32_t trace_used;
};

// Only the thread that moves a call from RUNNING to another state writes its record.
enum call_state { CALL_NOT_RUN, CALL_RUNNING, CALL_RETURNING, CALL_FINISHED, CALL_ABANDONED };

struct call_record {
	atomic_uint state;
	uint32_t thread;
	uint32_t trace_start, trace_end;
	// Where the remote trace stood when the call began.
	uint32_t remote_start;
	int32_t error;
	bool blocked, fault_injected;
	int64_t value;
	uint32_t data_start, data_size;
};

// In place of a thread: the program has ended, and waits for all the calls left behind.
#define ALL_THREADS MAX_THREADS

struct board {
	// A futex, raised whenever the supervisor should look.
	atomic_uint events;
	atomic_bool started, finished;
	// No thread is left to go on with the program.
	atomic_bool stuck;
	// The worker is not fit for another program.
	atomic_bool spoiled;
	bool single_use;

	// Zero while the leader is not in a call.
	atomic_uint ticket;
	uint32_t ticket_thread, ticket_call, ticket_grace_micros;

	// Futexes between the supervisor and the nursery, and what the next child gets to itself.
	atomic_uint births, newborn;
	uint32_t birth_isolated;

	struct thread_slot threads[MAX_THREADS];
	char failure[128];
	struct request request;
	struct call_record calls[MAX_CALLS];
	// When the program itself began, after its set-up; 0 until then.
	_Atomic uint64_t start_micros;
	size_t code_size;
	uint64_t code[MAX_CODE / sizeof(uint64_t)];
	atomic_uint data_used;
	uint8_t data[MAX_DATA];
};

// Makes the first idle thread the leader. False if there is none.
bool board_appoint_leader(struct board *board);

void board_notify(struct board *board);
