// The process that runs programs.
#pragma once

#include "agent/board.h"
#include "agent/kcov.h"

#define STACK_SIZE (256 << 10)

// The first is spare, for a worker that is born without a stack of its own.
extern char worker_stacks[MAX_THREADS][STACK_SIZE];

// Takes over a new child, with the first program already on the board. `isolated` has the EFFECT_
// bits of what the worker gets to itself. `traces` may be NULL.
_Noreturn void worker_main(struct board *board, struct trace *traces, const char *directory,
			   unsigned isolated);
