// What every part of the supervisor needs.
#pragma once

#include <stddef.h>

// Says why on the console, and ends the agent.
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Formats a message and appends errno's text. The result is valid until the next call.
const char *explain(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Zeroed memory that children do not inherit, which keeps fork cheap.
void *allocate_private(size_t size);

// Zeroed memory that children share.
void *allocate_shared(size_t size);
