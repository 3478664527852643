#include "pseudo/device.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "runtime/system.h"

#define FAKE_DEVICE_ADD 0xfa00
#define FAKE_DEVICE_PATH "/sys/devices/syz_diff/device"
#define MAX_ATTRIBUTE_DEPTH 5

// What the driver core, the buses and the network stack give every device.
static const char *const common_attributes[] = {
	".*", "uevent", "power", "modalias", "dev", "driver_override", "waiting_for_supplier",
	"remove", "rescan", "reset*", "enable", "config", "rom", "resource*", "*_bits", "*_allowed",
	"*link_speed", "*link_width", "local_cpu*", "subsystem_*", "msi_*", "broken_parity_status",
	"b[A-Z]*", "id[A-Z]*", "*authorized*", "avoid_reset_quirk", "descriptors", "ep_*", "port*",
	"net", "capabilities", "id", "statistics", "block",
};

struct attribute_walk {
	unsigned long next, first, count;
	const void *text;
	size_t size;
};

long syz_device_add(long request)
{
	int device = open("/dev/syz-device", O_RDWR);
	if (device < 0 || ioctl(device, FAKE_DEVICE_ADD, request) == 0)
		return device;
	close_quietly(device);
	return -1;
}

static int is_own_attribute(const struct dirent *entry)
{
	for (size_t i = 0; i < COUNT(common_attributes); i++) {
		if (fnmatch(common_attributes[i], entry->d_name, 0) == 0)
			return false;
	}
	return entry->d_type == DT_DIR || entry->d_type == DT_REG;
}

static void use_attribute(int directory, const char *name, const struct attribute_walk *walk)
{
	char value[4096];
	int fd = walk->size ? openat(directory, name, O_WRONLY) : -1;
	if (fd >= 0) {
		(void)!write(fd, walk->text, walk->size);
		close(fd);
	}
	if ((fd = openat(directory, name, O_RDONLY)) >= 0) {
		(void)!read(fd, value, sizeof(value));
		close(fd);
	}
}

static void walk_attributes(int parent, const char *name, int depth, struct attribute_walk *walk)
{
	struct dirent **entries = NULL;
	int directory = openat(parent, name, O_RDONLY | O_DIRECTORY);
	int count = directory < 0 ? 0 : scandirat(directory, ".", &entries, is_own_attribute, alphasort);
	for (int i = 0; i < count; i++) {
		if (entries[i]->d_type == DT_REG) {
			if (walk->next++ - walk->first < walk->count)
				use_attribute(directory, entries[i]->d_name, walk);
		} else if (depth < MAX_ATTRIBUTE_DEPTH && walk->next < walk->first + walk->count) {
			walk_attributes(directory, entries[i]->d_name, depth + 1, walk);
		}
		free(entries[i]);
	}
	free(entries);
	close_quietly(directory);
}

long syz_device_attributes(long device, long first, long count, long text, long size)
{
	struct attribute_walk walk = {0, (uint8_t)first, (uint8_t)count, (const void *)text, size};
	if (fcntl(device, F_GETFD) < 0 || access(FAKE_DEVICE_PATH, F_OK) != 0)
		return -1;
	walk_attributes(AT_FDCWD, FAKE_DEVICE_PATH, 0, &walk);
	return 0;
}
