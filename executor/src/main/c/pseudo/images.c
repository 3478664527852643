#include "pseudo/images.h"

#include <fcntl.h>
#include <linux/loop.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "environment/loop.h"
#include "pseudo/inflate.h"
#include "runtime/system.h"

// The kernel reads one page of options. This leaves room for ours.
#define MAX_MOUNT_OPTIONS 4000
#define MAX_PARTITIONS 8

static int attach_image(long image, long size, unsigned flags, char device[LOOP_PATH_SIZE])
{
	int file = memfd_create("image", 0);
	if (file < 0)
		return -1;
	int loop = inflate_to_file((const uint8_t *)image, size, file) ? loop_attach(file, flags, device) : -1;
	close_quietly(file);
	return loop;
}

// The last word on errors wins. An image or a program may ask for a panic, which is then no bug.
static const char *overriding_option(const char *type, const char *options)
{
	bool asks_for_panic = strstr(options, "errors=panic");
	if (strncmp(type, "ext", strlen("ext")) == 0)
		return asks_for_panic || !strstr(options, "errors=remount-ro") ? "errors=continue" : NULL;
	if (strcmp(type, "gfs2") == 0)
		return asks_for_panic || strstr(options, "debug") ? "nodebug,errors=withdraw" : NULL;
	// XFS refuses a second file system with the UUID of one that is still being unmounted.
	if (strcmp(type, "xfs") == 0)
		return "nouuid";
	return asks_for_panic ? "errors=continue" : NULL;
}

long syz_mount_image(long type, long directory, long flags, long options, long enter, long size, long image)
{
	const char *name = (const char *)type, *target = (const char *)directory;
	char all_options[MAX_MOUNT_OPTIONS + 64] = "", device[LOOP_PATH_SIZE];
	if (options)
		strncat(all_options, (const char *)options, MAX_MOUNT_OPTIONS);
	const char *override = overriding_option(name, all_options);
	if (override)
		strcat(strcat(all_options, all_options[0] ? "," : ""), override);
	if (strcmp(name, "iso9660") == 0)
		flags |= MS_RDONLY;

	// The device frees itself when the file system is unmounted, or the mount fails.
	int loop = size ? attach_image(image, size, LO_FLAGS_AUTOCLEAR, device) : -1;
	if (size && loop < 0)
		return -1;
	mkdir(target, 0777);
	int mounted = mount(size ? device : NULL, target, name, flags, all_options);
	if (size)
		close_quietly(loop);
	int fd = mounted == 0 ? open(target, O_RDONLY | O_DIRECTORY) : -1;
	if (fd >= 0 && (uint8_t)enter && fchdir(fd) != 0) {
		close_quietly(fd);
		return -1;
	}
	return fd;
}

long syz_read_part_table(long size, long image)
{
	char device[LOOP_PATH_SIZE];
	int loop = attach_image(image, size, LO_FLAGS_PARTSCAN, device);
	if (loop < 0)
		return -1;
	loop_note_use();
	close(loop);
	for (int partition = 1, links = 0; partition < MAX_PARTITIONS; partition++) {
		char path[LOOP_PATH_SIZE + 16], link[24];
		snprintf(path, sizeof(path), "%sp%d", device, partition);
		snprintf(link, sizeof(link), "./file%d", links);
		if (access(path, F_OK) == 0 && symlink(path, link) == 0)
			links++;
	}
	return 0;
}
