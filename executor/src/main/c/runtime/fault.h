// Fault injection: making the Nth allocation of a call fail.
#pragma once

#include <stdbool.h>

// Lets every kind of allocation fail, silently. False if the kernel cannot fail any.
bool fault_set_up(void);

// Arms the calling thread. `fd` is a reserved number that only this thread uses.
void fault_arm(int fd, unsigned nth);

// Disarms it, and tells whether the fault was reached. Keeps errno.
bool fault_disarm(int fd);
