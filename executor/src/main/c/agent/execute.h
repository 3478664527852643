// The command that runs a program.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "agent/kcov.h"

// Reports this trace as every program's background coverage.
void execute_use_remote_trace(const struct trace *trace);

const char *execute_program(const uint8_t *payload, size_t length);
