// Loop devices.
#pragma once

#define LOOP_PATH_SIZE 32

// NULL if the kernel has loop devices, or else why not.
const char *loop_set_up(void);

// Attaches a file to a free device with these LO_FLAGS, and returns its descriptor and its path.
int loop_attach(int file, unsigned flags, char path[LOOP_PATH_SIZE]);

// Says that a device may stay attached after the program, so that loop_reset has work to do.
void loop_note_use(void);
void loop_reset(void);
