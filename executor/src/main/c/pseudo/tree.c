#include "pseudo/tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

// A damaged image may hold endless directories, or cycles of them.
#define MAX_TREE_ENTRIES 40
#define MAX_TREE_DEPTH 3
#define MAX_TREE_LISTINGS 4

// Only the first entries of each listing are opened.
#define MAX_ENTRIES_AT_TOP 14
#define MAX_ENTRIES_BELOW 6

#define TREE_READ_SIZE 32768

static void read_extended_attributes(int fd, char *scratch)
{
	char names[256] = "";
	ssize_t size = flistxattr(fd, names, sizeof(names) - 1);
	for (ssize_t at = 0; at < size; at += strlen(names + at) + 1)
		fgetxattr(fd, names + at, scratch, TREE_READ_SIZE);
}

static void read_tree_entry(int parent, const char *name, int depth, int *seen, char *scratch);

static void read_tree_directory(int fd, int depth, int *seen, char *scratch)
{
	_Alignas(struct dirent64) char entries[4096];
	long size;
	for (int i = 0; i < MAX_TREE_LISTINGS && (size = syscall(SYS_getdents64, fd, entries, sizeof(entries))) > 0; i++) {
		for (long at = 0, count = 0; at < size && count < (depth ? MAX_ENTRIES_BELOW : MAX_ENTRIES_AT_TOP); count++) {
			const struct dirent64 *entry = (const void *)(entries + at);
			if (entry->d_name[0] != '.' && !strchr(entry->d_name, '/'))
				read_tree_entry(fd, entry->d_name, depth + 1, seen, scratch);
			at += entry->d_reclen;
		}
	}
}

static void read_tree_entry(int parent, const char *name, int depth, int *seen, char *scratch)
{
	struct stat status;
	if (depth > MAX_TREE_DEPTH || *seen == MAX_TREE_ENTRIES)
		return;
	++*seen;
	if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
		return;
	if (S_ISLNK(status.st_mode))
		(void)!readlinkat(parent, name, scratch, TREE_READ_SIZE);
	// A device node with a damaged number could be any device.
	if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
		return;
	int fd = openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return;
	read_extended_attributes(fd, scratch);
	if (S_ISDIR(status.st_mode))
		read_tree_directory(fd, depth, seen, scratch);
	else
		(void)!read(fd, scratch, TREE_READ_SIZE);
	close(fd);
}

long syz_read_tree(void)
{
	char scratch[TREE_READ_SIZE];
	int seen = 0;
	read_tree_entry(AT_FDCWD, ".", 0, &seen, scratch);
	return seen;
}
