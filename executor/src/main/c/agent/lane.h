// The supervisor's hold on a worker: starting it, waiting for it and getting rid of it.
#pragma once

#include "agent/board.h"
#include "agent/kcov.h"

struct lane {
	struct board *board;
	bool traced;
	struct trace traces[MAX_THREADS];
	// Zero while there is no worker.
	pid_t pid;
	unsigned programs, child_events_seen;
	char directory[32];
};

// One worker serves program after program. Beside it, others are each made for a single one.
enum lane_kind { LANE_REUSED, LANE_SINGLE_USE, LANES };

// False, with errno set, if traces were wanted and cannot be had. The lanes work all the same.
bool lanes_set_up(bool traced);

struct lane *lane_get(enum lane_kind kind);

// Runs a program, and leaves its results on the board. If there is no worker, starts one with
// private copies of what the EFFECT_ bits in `isolated` name.
enum outcome lane_run(struct lane *lane, const struct request *request, const void *code,
		      size_t size, unsigned isolated);

// Kills the worker, waits for its end and removes its files. The results stay.
void lane_retire(struct lane *lane);

// Waits for a killed child, and returns its status. One that is stuck in the kernel holds the agent
// up for good, so that the kernel's report of the hang, or the silence, is laid to its program.
int lane_reap(pid_t child);

// Waits for a child to end or stop, and leaves it to be reaped. False when the time is up.
bool lane_await_child(pid_t child, uint64_t micros);
