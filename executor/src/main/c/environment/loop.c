#include "environment/loop.h"

#include <fcntl.h>
#include <linux/loop.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "environment/state.h"
#include "runtime/system.h"

#define LOOP_CONTROL "/dev/loop-control"

// Descriptions end a device's name with one digit.
#define LOOP_DEVICES 10

static const char *loop_path(char path[LOOP_PATH_SIZE], int number)
{
	snprintf(path, LOOP_PATH_SIZE, "/dev/loop%d", number);
	return path;
}

const char *loop_set_up(void)
{
	int control = open(LOOP_CONTROL, O_RDWR);
	if (control < 0)
		return "the kernel lacks CONFIG_BLK_DEV_LOOP";
	char path[LOOP_PATH_SIZE];
	for (int i = 0; i < LOOP_DEVICES; i++) {
		ioctl(control, LOOP_CTL_ADD, i);
		chmod(loop_path(path, i), 0666);
	}
	fchmod(control, 0666);
	close(control);
	return NULL;
}

int loop_attach(int file, unsigned flags, char path[LOOP_PATH_SIZE])
{
	int control = open(LOOP_CONTROL, O_RDWR);
	if (control < 0)
		return -1;
	int number = ioctl(control, LOOP_CTL_GET_FREE);
	close(control);
	int loop = number < 0 ? -1 : open(loop_path(path, number), O_RDWR);
	if (loop < 0)
		return -1;
	if (ioctl(loop, LOOP_CONFIGURE, &(struct loop_config){.fd = file, .info.lo_flags = flags}) == 0)
		return loop;
	close_quietly(loop);
	return -1;
}

void loop_note_use(void)
{
	environment_state->loops_in_use = true;
}

void loop_reset(void)
{
	if (!environment_state->loops_in_use)
		return;
	environment_state->loops_in_use = false;
	char path[LOOP_PATH_SIZE];
	for (int i = 0; i < LOOP_DEVICES; i++) {
		int loop = open(loop_path(path, i), O_RDONLY);
		if (loop >= 0) {
			ioctl(loop, LOOP_CLR_FD);
			close(loop);
		}
	}
}
