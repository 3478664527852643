// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* What a driver reads. Each read of a register, transfer or property takes the program's next value. */
#include <linux/hash.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "fake.h"

#define MAX_VALUES 256

/* A driver that reads this often is draining something, and stops only if the values change. */
#define MAX_STEADY_READS 2000
#define MAX_TRANSFERS 1000

/* After that many, a wait is left to the driver's own bug, and to the hung task detector. */
#define MAX_PROGRESS 64

/* Marks a comparison as the record of a read, with its number. ProbeJob.java looks for it. */
#define READ_MARK 0x5a5afa4e00000000ull

#define ECHO_BITS 8

/* Racing readers may get any value, as they might from hardware, so there is no lock. */
static struct {
	u64 values[MAX_VALUES];
	u32 count, rest, max_length;
	u32 reads, polls, transfers, progress;
	u64 last_address, last_value;
} script;

static u64 written[1 << ECHO_BITS];

int fake_set_answers(const struct fake_answers *answers)
{
	int size;

	memset(&script, 0, sizeof(script));
	script.last_address = ~0ull;
	if (!fake_present())
		memset(written, 0, sizeof(written));
	size = fake_copy(script.values, sizeof(script.values), &answers->values);
	if (size < 0)
		return size;
	script.count = size / sizeof(u64);
	script.rest = answers->rest;
	script.max_length = answers->max_length;
	return 0;
}

static u64 noise(u64 seed)
{
	u64 mixed = (seed + 1) * GOLDEN_RATIO_64;

	return mixed ^ mixed >> 29;
}

static u64 value_of_rest(u64 address, u32 index)
{
	switch (index < MAX_STEADY_READS ? script.rest : REST_NOISE) {
	case REST_ZEROS:
		return 0;
	case REST_ONES:
		return ~0ull;
	case REST_ECHO:
		return written[hash_64(address, ECHO_BITS)];
	}
	return noise(index);
}

static void record(u32 index, u64 value)
{
#ifdef CONFIG_KCOV_ENABLE_COMPARISONS
	/* Its prototype differs between versions. syz-diff takes direct calls out of code that is far from the patch. */
	extern void kcov_compare(u64 first, u64 second) __asm__("__sanitizer_cov_trace_const_cmp8");
	static typeof(kcov_compare) *volatile compare = kcov_compare;

	if (index < MAX_VALUES)
		compare(READ_MARK | index, value);
#endif
}

/* Reading one address again and again is polling, which ends whichever way the bit must go. */
static u64 polled(u32 polls)
{
	switch (polls % 4) {
	case 0:
		return ~script.last_value;
	case 1:
		return 0;
	case 2:
		return ~0ull;
	}
	return noise(polls);
}

u64 fake_read(u64 address)
{
	u32 index;

	script.polls = address == script.last_address ? script.polls + 1 : 0;
	script.last_address = address;
	if (script.polls >= 4)
		return polled(script.polls);
	index = script.reads++;
	script.last_value = index < script.count ? script.values[index % MAX_VALUES] : value_of_rest(address, index);
	record(index, script.last_value);
	return script.last_value;
}

void fake_write(u64 address, u64 value)
{
	written[hash_64(address, ECHO_BITS)] = value;
	/* The next read there is the reply to this, and no poll. */
	if (address == script.last_address)
		script.last_address = ~0ull;
}

/* A long transfer repeats its value. */
void fake_fill(u64 address, void *buffer, size_t size)
{
	u64 value = size ? fake_read(address) : 0;
	size_t at;

	for (at = 0; at < size; at += sizeof(value))
		memcpy(buffer + at, &value, min(size - at, sizeof(value)));
}

size_t fake_length(size_t wanted)
{
	return script.max_length ? min_t(size_t, wanted, script.max_length) : wanted;
}

/* A transfer is a fault point like an allocation, so that fail-nth reaches the I/O error paths. */
bool fake_transfer_fails(void)
{
#ifdef CONFIG_FAULT_INJECTION
	if (in_task() && current->fail_nth && --current->fail_nth == 0)
		return true;
#endif
	return ++script.transfers > MAX_TRANSFERS;
}

bool fake_may_progress(void)
{
	return script.progress < MAX_PROGRESS;
}

void fake_count_progress(void)
{
	script.progress++;
}
