// Runs a reproducer's program in a sandbox, in a new process and directory each time.
#pragma once

#include <stdbool.h>

#include "runtime/effects.h"
#include "runtime/sandbox.h"

struct reproducer {
	void (*program)(void);
	enum sandbox sandbox;
	bool repeat;
	unsigned limit_millis;
	// EFFECT_ bits: what the program gets a private copy of.
	unsigned effects;
	// Each may be NULL.
	void (*set_up_machine)(void);
	void (*set_up_network)(void);
	void (*set_up_directory)(void);
	void (*reset)(unsigned effects);
};

// Returns the exit code for main.
int reproduce(const struct reproducer *reproducer);
