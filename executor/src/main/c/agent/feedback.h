// Boils a call's trace down to what the fuzzer asked for.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/protocol.h"

void feedback_set_up(uint64_t kaslr_offset, bool edges);

// Replaces the watched coverage points. They are 64-bit addresses, not necessarily aligned.
void feedback_watch(const uint8_t *points, size_t count);

struct trace_part {
	uint64_t *entries;
	size_t count;
};

// Appends four counted lists to the reply: signal, points, watched points and comparisons. The
// remote part holds points, whatever is collected. Addresses in modules are translated in place.
void feedback_reply(enum collect collect, struct trace_part own, struct trace_part remote);
