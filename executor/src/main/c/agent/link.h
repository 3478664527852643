// The byte stream to the runner.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct command {
	uint32_t type;
	const uint8_t *payload;
	size_t length;
};

// With `reconnects`, the end of the stream means that the next runner has yet to come.
void link_open(int in, int out, bool reconnects);

// Waits for a command, which is valid until the next call. Answers greetings by itself.
struct command link_receive(void);

// A reply is built up, then sent in one write. Whatever exceeds MAX_PAYLOAD is dropped.
void reply_bytes(const void *bytes, size_t size);
void reply_u32(uint32_t value);
void reply_u64(uint64_t value);
void reply_string(const char *text);
size_t reply_size(void);
void reply_send(uint32_t type);

// Sends the reason in place of whatever was built up.
void reply_refuse(const char *reason);
