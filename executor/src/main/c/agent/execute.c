#include "agent/execute.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/feedback.h"
#include "agent/lane.h"
#include "agent/link.h"
#include "agent/nursery.h"
#include "agent/remote.h"
#include "agent/world.h"
#include "environment/usb_bus.h"
#include "runtime/effects.h"
#include "runtime/system.h"

// Bound the state that builds up unnoticed: IPC objects and keys; addresses, routes and devices.
#define PROGRAMS_PER_WORKER 400
#define PROGRAMS_PER_NETWORK 250

// A new worker can fail for want of memory that the kernel is still freeing.
#define START_ATTEMPTS 4
#define START_RETRY_MICROS 200000
#define WARM_UP_LIMIT_MILLIS 30000

#define SPOILS_WORKER                                                                                   \
	(EFFECT_PROCESS | EFFECT_ADDRESS_SPACE | EFFECT_NEIGHBOURS | EFFECT_MOUNTS | EFFECT_HOST_NAME | \
	 EFFECT_BLUETOOTH | EFFECT_WIFI)

static unsigned impossible_effects;

void execute_rule_out(unsigned effects)
{
	impossible_effects |= effects;
}

static void reply_result(enum reported_state state, uint32_t flags, uint32_t error, uint64_t value)
{
	reply_bytes((uint32_t[]){state, flags, error, value, value >> 32}, sizeof(uint32_t[5]));
}

// A program can write anywhere in its process, so the board is not trusted to stay in bounds.
static void reply_call(const struct lane *lane, enum collect collect, const struct call_record *record,
		       struct trace_part remote)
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
	struct trace_part own = {0};
	if (mode != TRACE_OFF && start <= end && end <= kcov_capacity(trace, mode))
		own = (struct trace_part){trace->words + 1 + start * (mode == TRACE_POINTS ? 1 : COMPARISON_WORDS),
					  end - start};
	feedback_reply(collect, own, remote);
	if (flags & REPORTED_DATA) {
		reply_u32(data_size);
		reply_bytes(lane->board->data + data_start, data_size);
	}
}

// Cuts off what was traced from this position on.
static struct trace_part split_off(struct trace_part *trace, size_t position)
{
	size_t kept = position < trace->count ? position : trace->count;
	struct trace_part rest = {trace->entries + kept, trace->count - kept};
	trace->count = kept;
	return rest;
}

// USB, Bluetooth and Wi-Fi do most of a call's work in kernel threads. So in a program that uses
// them, remote coverage counts for the call that started last. The rest is background.
static void reply_calls(const struct lane *lane, const struct request *request)
{
	const struct call_record *records = lane->board->calls;
	struct trace_part background = {0}, shares[MAX_CALLS];
	if (kcov_mode(request->collect) == TRACE_POINTS)
		background.count = remote_points(&background.entries);
	bool has_devices = request->effects & (EFFECT_USB | EFFECT_BLUETOOTH | EFFECT_WIFI);
	for (uint32_t i = request->calls; i-- > 0;) {
		bool takes = has_devices && records[i].state != CALL_NOT_RUN;
		shares[i] = split_off(&background, takes ? records[i].remote_start : SIZE_MAX);
	}
	for (uint32_t i = 0; i < request->calls; i++)
		reply_call(lane, request->collect, &records[i], shares[i]);
	reply_result(background.count ? REPORTED_FINISHED : REPORTED_NOT_RUN, 0, 0, 0);
	feedback_reply(request->collect, (struct trace_part){0}, background);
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
	request.effects &= ~impossible_effects;
	const char *failure = expire_old_state(&request);
	if (failure)
		return failure;

	struct lane *lane =
		lane_get(request.fresh || (request.effects & SPOILS_WORKER) ? LANE_SINGLE_USE : LANE_REUSED);
	if (!lane->traced)
		request.collect = COLLECT_NOTHING;
	remote_clear();
	uint64_t start = now_micros();
	enum outcome outcome;
	if ((failure = run(lane, &request, payload + sizeof(request), length - sizeof(request), &outcome)))
		return failure;
	// Its devices were unplugged when it ended. What their drivers do then is laid to this program.
	if (request.effects & EFFECT_USB)
		usb_bus_settle();

	reply_u32(outcome);
	reply_u32(now_micros() - start);
	reply_u32(request.calls);
	reply_calls(lane, &request);
	return NULL;
}
