#include "agent/capture.h"

#include <string.h>

#include "pseudo/requests.h"
#include "runtime/memory.h"

// As much as Outputs.java allows the memory of one call.
#define REPLIES_ROOM 16384

static __thread struct {
	uint8_t *bytes;
	uint32_t start, size, room;
} kept;

static void keep_reply(const void *message, size_t size)
{
	size_t padded = (size + 3) & ~(size_t)3;
	if (padded > kept.room - kept.size) {
		kept.room = kept.size;
		return;
	}
	memset(kept.bytes + kept.size + size, 0, padded - size);
	memcpy(kept.bytes + kept.size, message, size);
	kept.size += padded;
}

void capture_begin(struct board *board, const struct call *call)
{
	const uint64_t *ranges = call->capture + 1;
	uint64_t room = call->capture[0] ? 0 : REPLIES_ROOM;
	for (uint64_t i = 0; i < call->capture[0]; i++)
		room += ranges[2 * i + 1];
	kept.start = atomic_fetch_add(&board->data_used, room);
	kept.room = kept.start + room <= MAX_DATA ? room : 0;
	kept.bytes = board->data + (kept.room ? kept.start : 0);
	kept.size = 0;
	if (!call->capture[0])
		netlink_reply_observer = keep_reply;
}

void capture_end(const struct call *call, struct call_record *record, bool succeeded)
{
	netlink_reply_observer = NULL;
	if (!succeeded || !kept.room)
		return;
	const uint64_t *ranges = call->capture + 1;
	for (uint64_t i = 0; i < call->capture[0]; i++) {
		if (!load_bytes(ranges[2 * i], ranges[2 * i + 1], kept.bytes + kept.size))
			return;
		kept.size += ranges[2 * i + 1];
	}
	record->data_start = kept.start;
	record->data_size = kept.size;
}
