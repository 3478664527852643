// The command that runs a program.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Takes the EFFECT_ bits of devices that this guest cannot have, so that no program pays for them.
void execute_rule_out(unsigned effects);

// Starts the reused worker and the nursery, so that a saved state has them. Returns NULL, or why
// no program can run.
const char *execute_warm_up(void);

const char *execute_program(const uint8_t *payload, size_t length);
