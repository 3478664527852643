#include "pseudo/pattern.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "environment/loop.h"
#include "environment/settings.h"

#define PATTERN_TEXT_SIZE 1024
#define MAX_PATTERNS 16
#define MAX_PATTERN_DEPTH 6
#define MAX_MATCHING_NAMES 256
#define LISTING_SIZE 4096

// Under emulation each directory takes about a millisecond, and sysfs has thousands.
#define MAX_LISTINGS 800

// Nothing here may use malloc, whose lock a killed worker would keep from the next.
struct pattern_search {
	const char *patterns[MAX_PATTERNS];
	int pattern_count, listings;
	char path[SETTING_PATH_SIZE];
};

struct matching_names {
	int count;
	const char *sorted[MAX_MATCHING_NAMES];
	char text[LISTING_SIZE];
};

static bool is_wanted_match(const struct pattern_search *search)
{
	for (int i = 0; i < search->pattern_count; i++) {
		if (search->patterns[i][0] == '-' && fnmatch(search->patterns[i] + 1, search->path, 0) == 0)
			return false;
	}
	return access(search->path, F_OK) == 0;
}

static void insert_name(struct matching_names *names, const char *name)
{
	int at = names->count++;
	for (; at > 0 && strverscmp(names->sorted[at - 1], name) > 0; at--)
		names->sorted[at] = names->sorted[at - 1];
	names->sorted[at] = name;
}

// `types` has a bit for each DT_ value that is wanted.
static void list_matching(const char *directory, const char *pattern, unsigned types,
			  struct matching_names *names)
{
	_Alignas(struct dirent64) char listing[LISTING_SIZE];
	char *unused = names->text;
	int fd = open(*directory ? directory : ".", O_RDONLY | O_DIRECTORY);
	for (long size; fd >= 0 && (size = syscall(SYS_getdents64, fd, listing, sizeof(listing))) > 0;) {
		for (long at = 0; at < size; at += ((struct dirent64 *)(listing + at))->d_reclen) {
			const struct dirent64 *entry = (struct dirent64 *)(listing + at);
			size_t length = strlen(entry->d_name) + 1;
			if ((types >> entry->d_type & 1) && fnmatch(pattern, entry->d_name, FNM_PERIOD) == 0 &&
			    names->count < MAX_MATCHING_NAMES && unused + length <= names->text + LISTING_SIZE) {
				insert_name(names, strcpy(unused, entry->d_name));
				unused += length;
			}
		}
	}
	if (fd >= 0)
		close(fd);
}

// Extends the path, of which `length` bytes are found, by the rest of a pattern. A `**` in it
// stands for exactly `depth` directories.
static bool match_rest(struct pattern_search *search, size_t length, const char *rest, int depth,
		       unsigned long choice)
{
	size_t literal = strcspn(rest, "*?[");
	bool last = !rest[literal];
	while (!last && literal > 0 && rest[literal - 1] != '/')
		literal--;
	if (length + literal >= sizeof(search->path))
		return false;
	*(char *)mempcpy(search->path + length, rest, literal) = 0;
	if (last)
		return is_wanted_match(search);
	length += literal;
	rest += literal;

	bool any_depth = strncmp(rest, "**/", 3) == 0;
	if (any_depth && depth == 0)
		return match_rest(search, length, rest + 3, 0, choice);
	if (++search->listings > MAX_LISTINGS)
		return false;
	size_t part = strcspn(rest, "/");
	// Links are not followed to any depth, since those of sysfs go round in circles.
	unsigned types = any_depth ? 1u << DT_DIR : rest[part] ? 1u << DT_DIR | 1u << DT_LNK : ~(1u << DT_DIR);
	struct matching_names names;
	names.count = 0;
	list_matching(search->path, strndupa(rest, part), types, &names);
	for (int i = 0; i < names.count; i++) {
		size_t room = sizeof(search->path) - length;
		size_t added = snprintf(search->path + length, room, any_depth ? "%s/" : "%s",
					names.sorted[(choice + i) % names.count]);
		if (added < room && match_rest(search, length + added, any_depth ? rest : rest + part,
					       depth - any_depth, choice / names.count))
			return true;
	}
	return false;
}

static bool match_pattern(struct pattern_search *search, const char *pattern, unsigned long choice)
{
	int depths = strstr(pattern, "**/") ? MAX_PATTERN_DEPTH : 1;
	// A name is sought from the top. Where any file will do, the depth is a part of the choice.
	bool any_file = fnmatch("*/\\*", pattern, 0) == 0;
	for (int i = 0; i < depths; i++) {
		if (match_rest(search, 0, pattern, (i + (any_file ? choice : 0)) % depths,
			       any_file ? choice / depths : choice))
			return true;
	}
	return false;
}

// The name of a device may hold a colon too, but not one that a path follows.
static void split_patterns(char *text, struct pattern_search *search)
{
	search->patterns[search->pattern_count++] = text;
	for (; (text = strchr(text, ':')) && search->pattern_count < MAX_PATTERNS; text++) {
		if (text[1] && strchr("/-.", text[1])) {
			*text = 0;
			search->patterns[search->pattern_count++] = text + 1;
		}
	}
}

long syz_open_glob(long directory, long text, long flags, long mode)
{
	char patterns[PATTERN_TEXT_SIZE] = "";
	strncat(patterns, (const char *)text, sizeof(patterns) - 1);
	char *number = strrchr(patterns, '#');
	unsigned long choice = number ? strtoul(number + 1, NULL, 10) : 0;
	if (number)
		*number = 0;
	struct pattern_search search = {0};
	split_patterns(patterns, &search);
	bool found = false;
	for (int i = 0; i < search.pattern_count && !found; i++)
		found = search.patterns[i][0] != '-' && match_pattern(&search, search.patterns[i], choice);
	bool writes = (flags & O_ACCMODE) != O_RDONLY;
	if (!found || (writes && !settings_allow(search.path))) {
		errno = found ? EPERM : ENOENT;
		return -1;
	}
	if (writes)
		settings_remember(search.path);
	if (fnmatch("/dev/loop*", search.path, 0) == 0)
		loop_note_use();
	return syscall(SYS_openat, directory, search.path, flags, mode);
}
