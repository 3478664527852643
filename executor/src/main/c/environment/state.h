// What the parts of the environment remember from one process to the next.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "environment/undo.h"

struct environment_state {
	// One bit for each virtual network device that the kernel turned out not to know.
	uint64_t unknown_devices;
	// One bit for each cgroup hierarchy that is mounted.
	unsigned hierarchies;
	// Some loop device may have a file attached.
	bool loops_in_use;
	// A program has let TCP connections enter TIME_WAIT.
	bool time_wait_allowed;
	struct undo_list undo;
};

extern struct environment_state *environment_state;

// Makes the state common to the caller and all its future children.
void environment_share_state(void);
