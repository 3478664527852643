// The command that runs a compiled reproducer.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The payload is a time limit in milliseconds, and the executable.
const char *binary_run(const uint8_t *payload, size_t length);
