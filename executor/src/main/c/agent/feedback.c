#include "agent/feedback.h"

#include <string.h>
#include <sys/mman.h>

#include "agent/kcov.h"
#include "agent/link.h"
#include "agent/modules.h"
#include "agent/support.h"

// Kernel code lies in the top 2 GiB, so a point is known by the low half of its address.
typedef uint32_t point_t;

// Distinct values kept for one call. Sets are at most half full, so probing stays short.
#define MAX_DISTINCT (1 << 15)
#define SEEN_BITS 16
#define KNOWN_BITS 20

// Most entries of a trace are old news. A small table of those spares the big one's page misses.
#define RECENT_SIZE (1 << 15)

// Room in a frame for one more call's feedback, and for the bare results of all the others.
#define MAX_REPLY_BEFORE_CALL (MAX_PAYLOAD - (2u << 20))

#define KERNEL_ADDRESSES 0xffff800000000000ull

struct list {
	uint32_t size;
	uint32_t items[MAX_DISTINCT];
};

// A set that is emptied by starting a new round.
struct seen {
	uint64_t slots[1 << SEEN_BITS];
};

static struct tables {
	uint32_t recent[RECENT_SIZE];
	uint32_t known[1 << KNOWN_BITS];
	struct seen seen_signal, seen_points;
	struct list signal, points, watched;
	uint64_t comparisons[MAX_DISTINCT][COMPARISON_WORDS];
} *tables;

static uint64_t kaslr;
static uint32_t edge_factor, known_count, this_round;

static struct {
	point_t first;
	uint64_t span;
	uint8_t *bits;
} watch;

void feedback_set_up(uint64_t kaslr_offset, bool edges)
{
	tables = allocate_private(sizeof(*tables));
	kaslr = kaslr_offset;
	edge_factor = edges ? 0x9e3779b1 : 0;
}

static point_t point_at(const uint8_t *points, size_t index)
{
	point_t point;
	memcpy(&point, points + index * sizeof(uint64_t), sizeof(point));
	return point;
}

void feedback_watch(const uint8_t *points, size_t count)
{
	if (watch.bits)
		munmap(watch.bits, watch.span / 8 + 1);
	point_t first = UINT32_MAX, last = 0;
	for (size_t i = 0; i < count; i++) {
		point_t point = point_at(points, i);
		first = point < first ? point : first;
		last = point > last ? point : last;
	}
	watch.first = first;
	watch.span = count ? last - first + 1ull : 0;
	watch.bits = allocate_private(watch.span / 8 + 1);
	for (size_t i = 0; i < count; i++) {
		uint32_t bit = point_at(points, i) - first;
		watch.bits[bit / 8] |= 1 << bit % 8;
	}
	if (tables)
		memset(tables->recent, 0, sizeof(tables->recent));
}

static bool is_watched(point_t point)
{
	uint32_t bit = point - watch.first;
	return bit < watch.span && (watch.bits[bit / 8] >> bit % 8 & 1);
}

static uint32_t slot_for(uint32_t value, int bits)
{
	return value * 0x85ebca6b >> (32 - bits);
}

static bool first_sight(struct seen *seen, uint32_t value)
{
	uint64_t entry = (uint64_t)this_round << 32 | value;
	for (uint32_t i = slot_for(value, SEEN_BITS);; i = (i + 1) % (1 << SEEN_BITS)) {
		if (seen->slots[i] == entry)
			return false;
		if (seen->slots[i] >> 32 != this_round) {
			seen->slots[i] = entry;
			return true;
		}
	}
}

static bool learn(uint32_t signal)
{
	// Forgetting is safe: the host filters again.
	if (known_count > 3 << (KNOWN_BITS - 2)) {
		memset(tables->known, 0, sizeof(tables->known));
		known_count = 0;
	}
	for (uint32_t i = slot_for(signal, KNOWN_BITS);; i = (i + 1) % (1 << KNOWN_BITS)) {
		if (tables->known[i] == signal)
			return false;
		if (tables->known[i] == 0) {
			tables->known[i] = signal;
			known_count++;
			return true;
		}
	}
}

static void add(struct list *list, uint32_t item)
{
	list->items[list->size++] = item;
}

// Returns false when a list is full.
static __attribute__((noinline)) bool look_closer(point_t point, uint32_t signal)
{
	if (learn(signal))
		add(&tables->signal, signal);
	// An edge to a watched point never counts as recent, so it always comes here.
	if (!is_watched(point))
		tables->recent[signal % RECENT_SIZE] = signal;
	else if (first_sight(&tables->seen_points, point))
		add(&tables->watched, point);
	return tables->signal.size < MAX_DISTINCT && tables->watched.size < MAX_DISTINCT;
}

// Returns false when a list is full.
static bool collect_new_signal(const uint64_t *entries, size_t count)
{
	const uint32_t *recent = tables->recent;
	const uint32_t offset = kaslr, factor = edge_factor;
	uint32_t from = 0;
	for (const uint64_t *entry = entries; entry < entries + count; entry++) {
		point_t point = *entry - offset;
		uint32_t signal = point ^ from;
		from = point * factor;
		if (recent[signal % RECENT_SIZE] != signal && !look_closer(point, signal))
			return false;
	}
	return true;
}

static void collect_coverage(const uint64_t *entries, size_t count)
{
	uint32_t from = 0;
	for (size_t i = 0; i < count && tables->signal.size < MAX_DISTINCT; i++) {
		point_t point = entries[i] - kaslr;
		uint32_t signal = point ^ from;
		from = point * edge_factor;
		if (!first_sight(&tables->seen_signal, signal))
			continue;
		add(&tables->signal, signal);
		if (!first_sight(&tables->seen_points, point))
			continue;
		add(&tables->points, point);
		if (is_watched(point))
			add(&tables->watched, point);
	}
}

static uint32_t collect_comparisons(const uint64_t *entries, size_t count)
{
	uint32_t kept = 0;
	for (size_t i = 0; i < count && kept < MAX_DISTINCT; i++) {
		const uint64_t *entry = entries + i * COMPARISON_WORDS;
		uint64_t type = entry[0], first = entry[1], second = entry[2], point = entry[3] - kaslr;
		// Small negative numbers look like addresses, but are often an argument's.
		bool addresses = first >= KERNEL_ADDRESSES && second >= KERNEL_ADDRESSES &&
				 first < -4096ull && second < -4096ull;
		const uint64_t odd = 0x9e3779b97f4a7c15;
		uint32_t digest = ((point * odd + first) * odd + second) * odd >> 32;
		if (first == second || addresses || !first_sight(&tables->seen_signal, digest))
			continue;
		memcpy(tables->comparisons[kept++], (uint64_t[]){type, first, second, point},
		       sizeof(tables->comparisons[0]));
	}
	return kept;
}

static void reply_list(struct list *list)
{
	reply_bytes(list, sizeof(list->size) + list->size * sizeof(list->items[0]));
	list->size = 0;
}

void feedback_reply(enum collect collect, struct trace_part own, struct trace_part remote)
{
	if (own.count + remote.count == 0 || reply_size() > MAX_REPLY_BEFORE_CALL) {
		reply_bytes((uint32_t[4]){0}, sizeof(uint32_t[4]));
		return;
	}
	this_round++;
	size_t stride = collect == COLLECT_COMPARISONS ? COMPARISON_WORDS : 1;
	// The address is the last word of an entry.
	modules_to_linked(own.entries + stride - 1, own.count, stride);
	modules_to_linked(remote.entries, remote.count, 1);
	uint32_t comparisons = 0;
	if (collect == COLLECT_NEW_SIGNAL) {
		if (collect_new_signal(own.entries, own.count))
			collect_new_signal(remote.entries, remote.count);
	} else if (collect == COLLECT_COVERAGE) {
		collect_coverage(own.entries, own.count);
		collect_coverage(remote.entries, remote.count);
	} else if (collect == COLLECT_COMPARISONS) {
		comparisons = collect_comparisons(own.entries, own.count);
	}
	reply_list(&tables->signal);
	reply_list(&tables->points);
	reply_list(&tables->watched);
	reply_u32(comparisons);
	reply_bytes(tables->comparisons, comparisons * sizeof(tables->comparisons[0]));
}
