// The process that runs programs.
#pragma once

#include "agent/board.h"
#include "agent/kcov.h"

// Takes over a new child, with the first program already on the board. `isolated` has the EFFECT_
// bits of what the worker gets to itself. `traces` may be NULL.
_Noreturn void worker_main(struct board *board, struct trace *traces, const char *directory,
			   unsigned isolated);
