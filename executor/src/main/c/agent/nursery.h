// Starts single-use workers without the price of a fork.
//
// Under KASAN and emulation, copying an address space and tearing it down costs more than most
// programs do. The nursery is a process that lends its own to one child at a time, and puts its
// variables and the data area back as they were before the next. It is outside the programs' PID
// namespace, and its children are the supervisor's.
#pragma once

#include <sys/types.h>

#include "agent/board.h"
#include "agent/kcov.h"

// Like fork followed by worker_main, which must get the same arguments each time but `isolated`.
// The previous child must have been reaped. Returns -1 on failure.
pid_t nursery_start_worker(struct board *board, struct trace *traces, const char *directory,
			   unsigned isolated);

// Ends the nursery, so that the next one inherits the supervisor's descriptors as they are now.
void nursery_close(void);
