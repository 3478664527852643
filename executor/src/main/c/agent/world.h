// Where programs live: a PID namespace in which the supervisor has no number, a network namespace
// apart from the guest's own, and a file system for working directories.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "runtime/sandbox.h"

#define WORK_ROOT "/tmp"

// Returns NULL, or why it cannot. All later children are born inside, and no thread can be made.
const char *world_create(enum sandbox sandbox);

// The /proc in which workers have the ids that they see themselves.
int world_proc(void);

bool world_has_networks(void);

// Each serves the workers that are started afterwards.
const char *world_renew_network(void);
const char *world_renew_storage(void);

// Forks a child that is outside, like the supervisor, and whose own children are born inside.
pid_t world_fork_outside(void);

// Kills every process inside.
void world_purge(void);

// For a new child: drops what it has inherited from the supervisor.
void world_detach(void);

// For a new worker: enters the sandbox, with private copies of what the EFFECT_ bits name.
// Returns NULL, or the step that failed.
const char *world_enter(unsigned isolated);
