// KCOV traces. The supervisor opens and reads them; a worker sees only their counters.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "agent/board.h"

enum trace_mode { TRACE_OFF, TRACE_POINTS, TRACE_COMPARISONS };

#define COMPARISON_WORDS 4

struct trace {
	int fd;
	uint32_t size;
	// The first word counts the entries that follow. NULL in a worker.
	uint64_t *words;
	// That word as a worker sees it. Only the first thread's is inherited, since every mapping makes
	// a fork dearer; the others are NULL until kcov_map_counter. On a kernel that maps a trace only
	// once, all are inherited.
	volatile uint64_t *counter;
};

enum trace_mode kcov_mode(enum collect collect);

// Opens, or replaces, a trace for each thread of a worker. Sets errno on failure.
bool kcov_open(struct trace traces[MAX_THREADS], int first_fd);

bool kcov_map_counter(struct trace *trace);

// Attaches the trace to the calling thread, which had it in mode `from`.
bool kcov_switch(const struct trace *trace, enum trace_mode from, enum trace_mode to);

// Opens a trace of the kernel threads that work for the caller's future children, and for the devices
// on dummy_hcd's buses. Sizes are in words. A section is one piece of work, such as a work item.
bool kcov_open_remote(struct trace *trace, uint32_t size, uint32_t section_size);

// How many entries fit.
uint32_t kcov_capacity(const struct trace *trace, enum trace_mode mode);
