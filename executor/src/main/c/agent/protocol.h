// The frames between runner and agent, all little-endian. docs/agent.md describes the replies.
#pragma once

#include <stdint.h>

#define FRAME_MAGIC 0xd1ff5a79u
#define MAX_PAYLOAD (32u << 20)
#define MAX_CALLS 256
#define MAX_CODE (4u << 20)
#define MAX_DATA (256u << 10)

// The header and HELLO never change, so that any runner can learn any agent's version.
struct frame {
	uint32_t magic;
	uint32_t type;
	uint32_t length;
	uint32_t sequence;
	uint64_t nonce;
};

// A reply has the type of its command, or REFUSAL.
enum frame_type {
	FRAME_HELLO = 1,
	FRAME_SET_UP,
	FRAME_WATCH,
	FRAME_EXECUTE,
	FRAME_READ_FILE,
	FRAME_SET_TUNABLE,
	FRAME_CHECK_LEAKS,
	FRAME_RUN_BINARY,
	FRAME_REFUSAL,
};

// Followed by the boot id of the fuzzer's kernel.
struct settings {
	uint32_t sandbox;
	uint32_t cover;
	uint32_t cover_edges;
	uint32_t remote_cover;
};

enum collect { COLLECT_NOTHING, COLLECT_NEW_SIGNAL, COLLECT_COVERAGE, COLLECT_COMPARISONS };

// Followed by the program's code.
struct request {
	uint32_t collect;
	uint32_t threaded;
	uint32_t fresh;
	uint32_t effects;
	uint32_t limit_millis;
	uint32_t calls;
};

enum outcome { OUTCOME_COMPLETED, OUTCOME_EXITED, OUTCOME_TIMED_OUT };
enum reported_state { REPORTED_NOT_RUN, REPORTED_UNFINISHED, REPORTED_FINISHED };
enum reported_flag { REPORTED_BLOCKED = 1, REPORTED_FAULT_INJECTED = 2, REPORTED_DATA = 4 };
