#include "runtime/directory.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// Each level holds a descriptor and a buffer. A program's 40 calls cannot build more.
#define MAX_DIRECTORY_DEPTH 48

static bool empty_directory_at(int parent, const char *path, int depth);

static bool remove_entry(int directory, const struct dirent64 *entry, int depth)
{
	const char *name = entry->d_name;
	if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
		return true;
	if (entry->d_type != DT_DIR)
		return unlinkat(directory, name, 0) == 0;
	if (unlinkat(directory, name, AT_REMOVEDIR) == 0)
		return true;
	fchmodat(directory, name, 0777, 0);
	return empty_directory_at(directory, name, depth + 1) &&
	       unlinkat(directory, name, AT_REMOVEDIR) == 0;
}

static bool empty_directory_at(int parent, const char *path, int depth)
{
	if (depth > MAX_DIRECTORY_DEPTH)
		return false;
	int directory = openat(parent, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
	if (directory < 0)
		return false;
	_Alignas(struct dirent64) char entries[2048];
	bool emptied = true;
	long size;
	do {
		size = syscall(SYS_getdents64, directory, entries, sizeof(entries));
		for (long at = 0; at < size && emptied;) {
			const struct dirent64 *entry = (const void *)(entries + at);
			emptied = remove_entry(directory, entry, depth);
			at += entry->d_reclen;
		}
		// If there was room for one more entry, there is none.
	} while (emptied && size > (long)(sizeof(entries) - sizeof(struct dirent64)));
	close(directory);
	return emptied && size >= 0;
}

bool empty_directory(const char *path)
{
	return empty_directory_at(AT_FDCWD, path, 0);
}

bool remove_directory(const char *path)
{
	return rmdir(path) == 0 || (empty_directory(path) && rmdir(path) == 0);
}
