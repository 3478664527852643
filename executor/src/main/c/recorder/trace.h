// Runs a command under ptrace, and writes down its system calls. CallLog.java has the format.
#pragma once

#include <signal.h>
#include <stdint.h>
#include <stdio.h>

#define PLANNED_CALLS 512

// What to do for one system call. Each mask has a bit for each argument.
struct capture {
	uint8_t wanted;
	// Pointers whose memory is copied before the call, and after it.
	uint8_t before, after;
	// Those whose memory may hold further pointers.
	uint8_t nested;
};

struct trace {
	struct capture plan[PLANNED_CALLS];
	FILE *record;
	volatile sig_atomic_t ended;
};

// Returns when the command has ended, or the trace has.
void trace_command(struct trace *trace, char **argv);
