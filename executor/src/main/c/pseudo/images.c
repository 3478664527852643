#include "pseudo/images.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/loop.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "environment/loop.h"
#include "pseudo/inflate.h"
#include "runtime/system.h"

// The kernel reads one page of options. This leaves room for ours.
#define MAX_MOUNT_OPTIONS 4000
#define MAX_PARTITIONS 8

// Above the descriptors that a program is likely to have.
#define IMAGE_FD (FIRST_RESERVED_FD - 8)

// What syz_mount_again needs. A program that mounts has a process of its own.
static struct image_mount {
	int image;
	dev_t device;
	char type[32], target[PATH_MAX], options[MAX_MOUNT_OPTIONS + 64];
} last_mount;

static int unpack_image(long image, long size)
{
	int file = memfd_create("image", 0);
	if (file < 0 || inflate_to_file((const uint8_t *)image, size, file))
		return file;
	close_quietly(file);
	return -1;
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

// Takes over the image's descriptor, which is 0 for a file system that needs no device.
static long mount_and_open(struct image_mount *wanted, long flags, bool enter)
{
	char device[LOOP_PATH_SIZE];
	int file = wanted->image, loop = -1;
	if (file) {
		wanted->image = fcntl(file, F_DUPFD_CLOEXEC, IMAGE_FD);
		// The device frees itself when the file system is unmounted, or the mount fails.
		loop = loop_attach(file, LO_FLAGS_AUTOCLEAR, device);
		close_quietly(file);
	}
	if (strcmp(wanted->type, "iso9660") == 0)
		flags |= MS_RDONLY;
	bool mounted = (!file || loop >= 0) && mount(file ? device : NULL, wanted->target, wanted->type, flags, wanted->options) == 0;
	close_quietly(loop);
	int fd = mounted ? open(wanted->target, O_RDONLY | O_DIRECTORY) : -1;
	struct stat root;
	if (fd < 0 || fstat(fd, &root) != 0 || (enter && fchdir(fd) != 0)) {
		close_quietly(fd);
		close_quietly(file ? wanted->image : -1);
		return -1;
	}
	wanted->device = root.st_dev;
	if (last_mount.image > 0)
		close(last_mount.image);
	last_mount = *wanted;
	return fd;
}

long syz_mount_image(long type, long directory, long flags, long options, long enter, long size, long image)
{
	struct image_mount wanted = {0};
	strncat(wanted.type, (const char *)type, sizeof(wanted.type) - 1);
	if (options)
		strncat(wanted.options, (const char *)options, MAX_MOUNT_OPTIONS);
	const char *override = overriding_option(wanted.type, wanted.options);
	if (override)
		strcat(strcat(wanted.options, wanted.options[0] ? "," : ""), override);
	mkdir((const char *)directory, 0777);
	if (!realpath((const char *)directory, wanted.target))
		return -1;
	wanted.image = size ? unpack_image(image, size) : 0;
	return wanted.image < 0 ? -1 : mount_and_open(&wanted, flags, (uint8_t)enter);
}

static int copy_image(int image)
{
	int copy = memfd_create("image", 0);
	if (copy < 0)
		return -1;
	for (off_t at = 0; (at = lseek(image, at, SEEK_DATA)) >= 0;) {
		off_t end = lseek(image, at, SEEK_HOLE);
		if (lseek(copy, at, SEEK_SET) < 0 || sendfile(copy, image, &at, end - at) <= 0)
			break;
	}
	(void)!ftruncate(copy, lseek(image, 0, SEEK_END));
	return copy;
}

static void unmount_last_image(void)
{
	struct stat status;
	for (int fd = STDERR_FILENO + 1; fd < IMAGE_FD; fd++) {
		if (fstat(fd, &status) == 0 && status.st_dev == last_mount.device)
			close(fd);
	}
	if (chdir(last_mount.target) == 0 && chdir("..") == 0)
		umount2(last_mount.target, MNT_DETACH);
}

long syz_mount_again(long flags, long power_cut)
{
	if (last_mount.image <= 0) {
		errno = ENODEV;
		return -1;
	}
	// Always a copy, since a mapping may keep the old file system alive on its device.
	struct image_mount wanted = last_mount;
	if (!power_cut)
		unmount_last_image();
	wanted.image = copy_image(last_mount.image);
	if (power_cut)
		unmount_last_image();
	return wanted.image < 0 ? -1 : mount_and_open(&wanted, flags, true);
}

long syz_read_part_table(long size, long image)
{
	char device[LOOP_PATH_SIZE];
	int file = unpack_image(image, size);
	int loop = file < 0 ? -1 : loop_attach(file, LO_FLAGS_PARTSCAN, device);
	close_quietly(file);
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
