// Making one call on a worker's thread, and recording what it did.
#pragma once

#include "agent/board.h"
#include "agent/interpreter.h"
#include "agent/kcov.h"

struct caller {
	struct board *board;
	uint32_t thread;
	// NULL in a guest without coverage.
	struct trace *trace;
	enum trace_mode mode;
};

// Puts the calling thread's trace in the mode that the program wants.
bool call_prepare(struct caller *caller);

void call_run(const struct caller *caller, const struct call *call);

// Closes the record of every call that is still running. `traces` may be NULL.
void call_abandon_all(struct board *board, const struct trace *traces);
