// The command that runs a program.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "agent/kcov.h"

// Reports this trace as every program's background coverage.
void execute_use_remote_trace(const struct trace *trace);

// Starts the reused worker and the nursery, so that a saved state has them. Returns NULL, or why
// no program can run.
const char *execute_warm_up(void);

const char *execute_program(const uint8_t *payload, size_t length);
