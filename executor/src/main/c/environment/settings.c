#include "environment/settings.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/system.h"

#define SAVED_SETTINGS 32
#define SETTING_VALUE_SIZE 128

// A network's setting waits for a program in that namespace, but the namespace may be gone.
#define RESTORE_ATTEMPTS 200

struct saved_setting {
	atomic_uint attempts_left;
	// The namespace, for a sysctl of the network. Otherwise 0.
	ino_t network;
	char path[SETTING_PATH_SIZE], value[SETTING_VALUE_SIZE];
};

static struct saved_settings {
	atomic_uint count;
	struct saved_setting entries[SAVED_SETTINGS];
} *saved_settings;

void settings_set_up(void)
{
	void *shared = mmap(NULL, sizeof(*saved_settings), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	saved_settings = shared == MAP_FAILED ? NULL : shared;
}

bool settings_allow(const char *path)
{
	static const char *const refused[] = {
		"/sys/*/unbind",
		"/sys/*/remove",
		"/sys/*pci*/reset",
		"/sys/*pci*/enable",
		"/sys/*pci*/config",
		"/sys/*pci*/resource*",
		"/sys/*virtio*",
		"/sys/*/parameters/*panic*",
		"/sys/*/cpu*/online",
		"/sys/*/cpu*/hotplug/*",
		"/sys/kernel/debug/fail*",
		"/sys/kernel/debug/kcov",
		"/sys/kernel/debug/kmemleak",
		"/proc/sys/kernel/*watchdog*",
		"/proc/sys/kernel/modules_disabled",
	};
	for (size_t i = 0; i < COUNT(refused); i++) {
		if (fnmatch(refused[i], path, 0) == 0)
			return false;
	}
	return true;
}

static ino_t network_of_setting(const char *path)
{
	struct stat network;
	bool has_one = fnmatch("/proc/sys/net/*", path, 0) == 0 && stat("/proc/self/ns/net", &network) == 0;
	return has_one ? network.st_ino : 0;
}

// In the form that the file takes back: of "always [madvise] never", the word in brackets.
static bool read_setting(const char *path, char value[SETTING_VALUE_SIZE])
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return false;
	ssize_t length = read(fd, value, SETTING_VALUE_SIZE - 1);
	close(fd);
	if (length <= 0 || length == SETTING_VALUE_SIZE - 1)
		return false;
	value[length] = 0;
	const char *chosen = strchr(value, '[');
	if (chosen) {
		length = strcspn(++chosen, "]");
		memmove(value, chosen, length);
		value[length] = 0;
	}
	// Several lines are a report, not a value.
	const char *line_end = strchr(value, '\n');
	return !line_end || !line_end[1];
}

void settings_remember(const char *path)
{
	if (!saved_settings || (fnmatch("/proc/sys/*", path, 0) != 0 && fnmatch("/sys/*", path, 0) != 0))
		return;
	ino_t network = network_of_setting(path);
	for (int i = 0; i < SAVED_SETTINGS; i++) {
		const struct saved_setting *known = &saved_settings->entries[i];
		if (known->attempts_left && known->network == network && strcmp(known->path, path) == 0)
			return;
	}
	char value[SETTING_VALUE_SIZE];
	if (!read_setting(path, value))
		return;
	struct saved_setting *entry = &saved_settings->entries[saved_settings->count++ % SAVED_SETTINGS];
	entry->network = network;
	snprintf(entry->path, sizeof(entry->path), "%s", path);
	strcpy(entry->value, value);
	entry->attempts_left = RESTORE_ATTEMPTS;
}

void settings_restore(void)
{
	// The newest first, since one setting may limit another.
	for (unsigned i = 1; saved_settings && i <= SAVED_SETTINGS; i++) {
		struct saved_setting *entry = &saved_settings->entries[(saved_settings->count - i) % SAVED_SETTINGS];
		if (!entry->attempts_left)
			continue;
		entry->attempts_left--;
		if (entry->network != network_of_setting(entry->path))
			continue;
		entry->attempts_left = 0;
		char now[SETTING_VALUE_SIZE];
		if (!read_setting(entry->path, now) || strcmp(now, entry->value) != 0)
			write_text(entry->path, entry->value);
	}
}
