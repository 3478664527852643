// Reads a program's code: fills memory, and prepares each call in turn.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "pseudo/table.h"

struct call {
	uint32_t index;
	long number;
	bool is_pseudo;
	pseudo_call pseudo;
	long args[MAX_ARGS];
	bool async;
	uint32_t fail_nth, reruns, patience_millis;
	// Where in the kernel the call is stopped, or 0.
	uint64_t preempt_at;
	uint64_t result_variable;
	const uint64_t *loads;
	// NULL, or a count of ranges, each an address and a size. With none, netlink replies are meant.
	const uint64_t *capture;
};

void interpreter_start(const uint64_t *code);

// Carries out the stores before the next call. False at the end. For the leader only.
bool interpreter_next(struct call *call);

// Returns -1 and sets errno on failure.
long interpreter_invoke(const struct call *call);

// Sets the variables that a successful call defines.
void interpreter_keep_results(const struct call *call, long value);
