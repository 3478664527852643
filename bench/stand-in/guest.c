// Stands in for a guest: speaks the agent's protocol, runs nothing, and answers up to 1,000 programs
// a second. Each call succeeds. It covers points that depend on which system call it is, and the
// last call gives one of RARE_EDGES further edges, which depends on the whole program.

#include "guest.h"

#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

#include "agent/protocol.h"

#define PROGRAM_NANOS 1000000
// As many points as a call of ten-calls.syz hits, four in a function, within a small kernel's code.
#define POINTS 500
#define TEXT 0x81000000u
#define TEXT_BYTES (4u << 20)
#define CALL_KINDS 1024
#define REQUEST_WORDS (sizeof(struct request) / sizeof(uint64_t))

enum operation { OP_END, OP_CLEAR, OP_STORE, OP_COPY, OP_CHECKSUM, OP_SYSCALL, OP_PSEUDO_CALL };

static uint64_t command[MAX_PAYLOAD / sizeof(uint64_t)];
static const uint64_t *cursor;
static struct {
	struct frame header;
	char payload[MAX_CALLS * (2 * POINTS + 16) * sizeof(uint32_t)];
} reply;
static struct {
	uint32_t sequence;
	bool kinds[CALL_KINDS], rare[RARE_EDGES];
} reported;

static void put(const void *bytes, size_t size)
{
	memcpy(reply.payload + reply.header.length, bytes, size);
	reply.header.length += size;
}

static void put_word(uint32_t word)
{
	put(&word, sizeof(word));
}

static void put_zeroes(int words)
{
	while (words--)
		put_word(0);
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

static uint64_t hash_words(const uint64_t *from, const uint64_t *to)
{
	uint64_t hash = 1;
	while (from < to)
		hash = mix(hash, *from++);
	return hash;
}

static void skip_value(void)
{
	cursor += *cursor ? 4 : 2;
}

static void skip_bytes(void)
{
	cursor += 1 + (*cursor + 7) / 8;
}

// Moves past the next call and its stores (see the agent's interpreter.c), and returns its kind.
static uint32_t skip_call(void)
{
	for (;;) {
		enum operation operation = *cursor++ & 0xff;
		const uint64_t *name = cursor;
		if (operation == OP_PSEUDO_CALL)
			skip_bytes();
		else
			cursor++;
		if (operation == OP_CLEAR) {
			cursor++;
		} else if (operation == OP_STORE) {
			skip_value();
		} else if (operation == OP_COPY) {
			skip_bytes();
		} else if (operation == OP_CHECKSUM) {
			cursor += 2 + 2 * cursor[1];
		} else {
			uint32_t kind = hash_words(name, cursor) % CALL_KINDS;
			cursor += 5;
			for (uint64_t arguments = *cursor++; arguments > 0; arguments--)
				skip_value();
			cursor += 1 + 3 * *cursor;
			return kind;
		}
	}
}

static void put_points(uint32_t kind)
{
	for (uint32_t i = 0; i < POINTS; i++)
		put_word(TEXT + (mix(mix(1, kind), i / 4) % TEXT_BYTES & ~255u) + i % 4 * 16);
}

static bool is_due(enum collect collect, bool *known)
{
	if (collect != COLLECT_NEW_SIGNAL || *known)
		return collect == COLLECT_COVERAGE;
	return *known = true;
}

static void answer_call(enum collect collect, bool last)
{
	uint32_t kind = skip_call();
	uint32_t rare = last ? hash_words(command + REQUEST_WORDS, cursor) % RARE_EDGES : 0;
	bool common_due = is_due(collect, &reported.kinds[kind]);
	bool rare_due = last && is_due(collect, &reported.rare[rare]);
	put_word(REPORTED_FINISHED);
	put_zeroes(4);
	put_word(common_due * POINTS + rare_due);
	if (common_due)
		put_points(kind);
	if (rare_due)
		put_word(rare);
	put_word(collect == COLLECT_COVERAGE ? POINTS : 0);
	if (collect == COLLECT_COVERAGE)
		put_points(kind);
	put_zeroes(2);
}

// A program starts when the last one ends. A sleep that overshoots is made up for by the next.
static void take_time(void)
{
	static int64_t due;
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	int64_t now = time.tv_sec * 1000000000ll + time.tv_nsec;
	due = due + PROGRAM_NANOS > now ? due + PROGRAM_NANOS : now;
	time = (struct timespec){due / 1000000000, due % 1000000000};
	if (due > now)
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

static void answer_program(void)
{
	struct request request;
	memcpy(&request, command, sizeof(request));
	cursor = command + REQUEST_WORDS;
	put_word(OUTCOME_COMPLETED);
	put_word(PROGRAM_NANOS / 1000);
	put_word(request.calls);
	for (uint32_t call = 0; call < request.calls; call++)
		answer_call(request.collect, call + 1 == request.calls);
	put_zeroes(9);
	take_time();
}

void guest_reset(void)
{
	memset(&reported, 0, sizeof(reported));
}

bool guest_serve(int link)
{
	// No KASLR offset, a version, and features with no reason against them.
	static const char machine[] = "\0\0\0\0\0\0\0\0stand-in\0COVERAGE\0\0COMPARISONS\0\0FAULT_INJECTION\0"
				      "\0NETWORK_NAMESPACES\0\0TUN\0\0LOOP_DEVICES\0\0FUSE\0";
	struct frame *header = &reply.header;
	if (recv(link, header, sizeof(*header), MSG_WAITALL) != sizeof(*header) || header->length > MAX_PAYLOAD ||
	    (header->length > 0 && recv(link, command, header->length, MSG_WAITALL) != header->length))
		return false;
	header->length = 0;
	if (header->type == FRAME_WATCH)
		return true;
	if (header->type == FRAME_HELLO)
		put(AGENT_VERSION, strlen(AGENT_VERSION));
	else
		header->sequence = ++reported.sequence;
	if (header->type == FRAME_SET_UP)
		put(machine, sizeof(machine));
	if (header->type == FRAME_EXECUTE)
		answer_program();
	return send(link, &reply, sizeof(*header) + header->length, MSG_NOSIGNAL) > 0;
}
