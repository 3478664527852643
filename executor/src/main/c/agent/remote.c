#include "agent/remote.h"

#include <sys/mman.h>

#include "agent/kcov.h"

// In words. One run of hub_event holds a device's whole enumeration, and its driver's probe.
#define BACKGROUND_TRACE_SIZE (64 << 10)
#define DEVICE_SECTION_SIZE (256 << 10)
#define DEVICE_TRACE_SIZE (1 << 20)

static struct trace remote;

bool remote_set_up(bool has_devices)
{
	struct trace opened = {0};
	if (!kcov_open_remote(&opened, has_devices ? DEVICE_TRACE_SIZE : BACKGROUND_TRACE_SIZE,
			      has_devices ? DEVICE_SECTION_SIZE : BACKGROUND_TRACE_SIZE))
		return false;
	// One more mapping makes every fork dearer, so workers get it only where they need it.
	if (has_devices && madvise(opened.words, 1, MADV_DOFORK) == 0)
		opened.counter = opened.words;
	remote = opened;
	return true;
}

void remote_clear(void)
{
	if (remote.words)
		remote.words[0] = 0;
}

uint32_t remote_position(void)
{
	return remote.counter ? *remote.counter : 0;
}

size_t remote_points(uint64_t **points)
{
	if (!remote.words)
		return 0;
	uint64_t count = remote.words[0], capacity = kcov_capacity(&remote, TRACE_POINTS);
	*points = remote.words + 1;
	return count < capacity ? count : capacity;
}
