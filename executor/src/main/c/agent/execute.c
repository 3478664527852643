#include "agent/execute.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/feedback.h"
#include "agent/lane.h"
#include "agent/link.h"
#include "agent/nursery.h"
#include "agent/world.h"
#include "runtime/effects.h"
#include "runtime/system.h"

// Bound the state that builds up unnoticed: IPC objects and keys; addresses, routes and devices.
#define PROGRAMS_PER_WORKER 400
#define PROGRAMS_PER_NETWORK 250

// A new worker can fail for want of memory that the kernel is still freeing.
#define START_ATTEMPTS 4
#define START_RETRY_MICROS 200000
#define WARM_UP_LIMIT_MILLIS 30000

#define SPOILS_WORKER \
	(EFFECT_PROCESS | EFFECT_ADDRESS_SPACE | EFFECT_NEIGHBOURS | EFFECT_MOUNTS | EFFECT_HOST_NAME)

static const struct trace *remote_trace;

void execute_use_remote_trace(const struct trace *trace)
{
	remote_trace = trace;
}

static void reply_result(enum reported_state state, uint32_t flags, uint32_t error, uint64_t value)
{
	reply_bytes((uint32_t[]){state, flags, error, value, value >> 32}, sizeof(uint32_t[5]));
}

// A program can write anywhere in its process, so the board is not trusted to stay in bounds.
static void reply_call(const struct lane *lane, enum collect collect, const struct call_record *record)
{
	uint32_t flags = record->blocked ? REPORTED_BLOCKED : 0;
	size_t data_start = record->data_start, data_size = record->data_size;
	if (record->state == CALL_FINISHED && data_size && data_start + data_size <= MAX_DATA)
		flags |= REPORTED_DATA;
	if (record->state == CALL_FINISHED)
		reply_result(REPORTED_FINISHED, flags | (record->fault_injected ? REPORTED_FAULT_INJECTED : 0),
			     record->error, record->value);
	else
		reply_result(record->state == CALL_NOT_RUN ? REPORTED_NOT_RUN : REPORTED_UNFINISHED, flags, 0, 0);

	enum trace_mode mode = kcov_mode(collect);
	const struct trace *trace = &lane->traces[record->thread % MAX_THREADS];
	size_t start = record->trace_start, end = record->trace_end;
	if (mode == TRACE_OFF || start > end || end > kcov_capacity(trace, mode))
		feedback_reply(collect, NULL, 0);
	else
		feedback_reply(collect, trace->words + 1 + start * (mode == TRACE_POINTS ? 1 : COMPARISON_WORDS),
			       end - start);
	if (flags & REPORTED_DATA) {
		reply_u32(data_size);
		reply_bytes(lane->board->data + data_start, data_size);
	}
}

static void reply_background(enum collect collect)
{
	uint64_t count = remote_trace && kcov_mode(collect) == TRACE_POINTS ? remote_trace->words[0] : 0;
	if (count && count > kcov_capacity(remote_trace, TRACE_POINTS))
		count = kcov_capacity(remote_trace, TRACE_POINTS);
	reply_result(count ? REPORTED_FINISHED : REPORTED_NOT_RUN, 0, 0, 0);
	feedback_reply(collect, count ? remote_trace->words + 1 : NULL, count);
}

static unsigned isolation_for(const struct request *request, const struct lane *lane)
{
	if (lane == lane_get(LANE_REUSED))
		return EFFECT_IPC | EFFECT_KEYS;
	// Of all namespaces, a network's is by far the dearest.
	return request->fresh ? request->effects : request->effects & ~EFFECT_NETWORK;
}

static const char *expire_old_state(const struct request *request)
{
	static unsigned network_programs;
	struct lane *reused = lane_get(LANE_REUSED);
	bool renew = !request->fresh && (request->effects & EFFECT_NETWORK) && world_has_networks() &&
		     ++network_programs % PROGRAMS_PER_NETWORK == 0;
	if (renew || reused->programs >= PROGRAMS_PER_WORKER || (request->effects & EFFECT_NEIGHBOURS))
		lane_retire(reused);
	if (renew)
		nursery_close();
	return renew ? world_renew_network() : NULL;
}

static const char *run(struct lane *lane, const struct request *request, const void *code, size_t size,
		       enum outcome *outcome)
{
	for (int attempt = 0; attempt < START_ATTEMPTS; attempt++) {
		if (attempt > 1)
			usleep(attempt * START_RETRY_MICROS);
		*outcome = lane_run(lane, request, code, size, isolation_for(request, lane));
		if (lane->board->started)
			return NULL;
	}
	static char reason[192];
	snprintf(reason, sizeof(reason), "no worker would start: %.127s", lane->board->failure);
	return reason;
}

const char *execute_warm_up(void)
{
	const struct request request = {.threaded = true, .limit_millis = WARM_UP_LIMIT_MILLIS};
	const uint64_t empty_program = 0;
	const char *failure = NULL;
	enum outcome outcome;
	for (int i = 0; i < LANES && !failure; i++)
		failure = run(lane_get(i), &request, &empty_program, sizeof(empty_program), &outcome);
	return failure;
}

const char *execute_program(const uint8_t *payload, size_t length)
{
	struct request request;
	if (length <= sizeof(request) || length - sizeof(request) > MAX_CODE)
		return "the program is larger than 4 MiB, or empty";
	memcpy(&request, payload, sizeof(request));
	if (request.calls > MAX_CALLS)
		return "the program has more than 256 calls";
	const char *failure = expire_old_state(&request);
	if (failure)
		return failure;

	struct lane *lane =
		lane_get(request.fresh || (request.effects & SPOILS_WORKER) ? LANE_SINGLE_USE : LANE_REUSED);
	if (!lane->traced)
		request.collect = COLLECT_NOTHING;
	if (remote_trace)
		remote_trace->words[0] = 0;
	uint64_t start = now_micros();
	enum outcome outcome;
	if ((failure = run(lane, &request, payload + sizeof(request), length - sizeof(request), &outcome)))
		return failure;

	reply_u32(outcome);
	reply_u32(now_micros() - start);
	reply_u32(request.calls);
	for (uint32_t i = 0; i < request.calls; i++)
		reply_call(lane, request.collect, &lane->board->calls[i]);
	reply_background(request.collect);
	return NULL;
}
