#include "agent/link.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "agent/protocol.h"
#include "agent/support.h"

#define HEADER sizeof(struct frame)
#define CAPACITY (HEADER + MAX_PAYLOAD)

// A virtio port has no way to wait for the host to connect: it reads as ended until then.
#define RECONNECT_POLL_MICROS 2000

static struct {
	int in, out;
	bool reconnects;
	uint64_t nonce;
	uint32_t received, sent;
	uint8_t *input, *output;
	size_t start, end, reply_size;
} stream;

void link_open(int in, int out, bool reconnects)
{
	stream.in = in;
	stream.out = out;
	stream.reconnects = reconnects;
	stream.input = allocate_private(CAPACITY);
	stream.output = allocate_private(CAPACITY);
}

static void send_frame(uint32_t type, uint32_t sequence)
{
	struct frame header = {FRAME_MAGIC, type, stream.reply_size, sequence, stream.nonce};
	memcpy(stream.output, &header, HEADER);
	size_t size = HEADER + stream.reply_size;
	stream.reply_size = 0;
	for (size_t done = 0; done < size;) {
		ssize_t written = write(stream.out, stream.output + done, size - done);
		if (written >= 0)
			done += written;
		else if (errno == ENOMEM || errno == EAGAIN)
			usleep(RECONNECT_POLL_MICROS);
		else if (errno != EINTR)
			die("%s", explain("cannot write to the runner"));
	}
}

static struct frame header_at(size_t offset)
{
	struct frame header;
	memcpy(&header, stream.input + offset, HEADER);
	return header;
}

static bool is_greeting(struct frame header)
{
	return header.magic == FRAME_MAGIC && header.type == FRAME_HELLO && header.length == 0 &&
	       header.sequence == 0;
}

static void greet(uint64_t nonce)
{
	if (nonce != stream.nonce) {
		stream.nonce = nonce;
		stream.received = stream.sent = 0;
	}
	reply_bytes(AGENT_VERSION, strlen(AGENT_VERSION));
	send_frame(FRAME_HELLO, 0);
}

static void read_more(void)
{
	if (stream.start > 0) {
		memmove(stream.input, stream.input + stream.start, stream.end - stream.start);
		stream.end -= stream.start;
		stream.start = 0;
	}
	ssize_t size = read(stream.in, stream.input + stream.end, CAPACITY - stream.end);
	if (size < 0 && errno != EINTR)
		die("%s", explain("cannot read from the runner"));
	if (size == 0 && !stream.reconnects)
		_exit(0);
	if (size == 0)
		usleep(RECONNECT_POLL_MICROS);
	if (size <= 0)
		return;
	stream.end += size;
	// A new runner says nothing else until it is answered, so its greeting comes last. All before
	// it, even half a frame, belongs to an earlier one.
	if (stream.end >= HEADER) {
		struct frame last = header_at(stream.end - HEADER);
		if (is_greeting(last) && last.nonce != stream.nonce)
			stream.start = stream.end - HEADER;
	}
}

struct command link_receive(void)
{
	for (;;) {
		size_t available = stream.end - stream.start;
		if (available < HEADER) {
			read_more();
			continue;
		}
		struct frame header = header_at(stream.start);
		if (is_greeting(header)) {
			stream.start += HEADER;
			greet(header.nonce);
		} else if (header.magic != FRAME_MAGIC || header.nonce != stream.nonce ||
			   header.sequence != stream.received + 1 || header.length > MAX_PAYLOAD) {
			// Meant for this guest as it was before a saved state was loaded.
			stream.start++;
		} else if (available < HEADER + header.length) {
			read_more();
		} else {
			const uint8_t *payload = stream.input + stream.start + HEADER;
			stream.start += HEADER + header.length;
			stream.received++;
			return (struct command){header.type, payload, header.length};
		}
	}
}

void reply_bytes(const void *bytes, size_t size)
{
	if (size <= MAX_PAYLOAD - stream.reply_size) {
		memcpy(stream.output + HEADER + stream.reply_size, bytes, size);
		stream.reply_size += size;
	}
}

void reply_u32(uint32_t value)
{
	reply_bytes(&value, sizeof(value));
}

void reply_u64(uint64_t value)
{
	reply_bytes(&value, sizeof(value));
}

void reply_string(const char *text)
{
	reply_bytes(text, strlen(text) + 1);
}

size_t reply_size(void)
{
	return stream.reply_size;
}

void reply_send(uint32_t type)
{
	send_frame(type, ++stream.sent);
}

void reply_refuse(const char *reason)
{
	stream.reply_size = 0;
	reply_bytes(reason, strlen(reason));
	reply_send(FRAME_REFUSAL);
}
