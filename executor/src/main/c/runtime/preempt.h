// Stops one call at an instruction of the kernel, while the calls after it run. The kernel must be
// preemptible and take a hardware breakpoint there, and the process needs the rights of root.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Keeps this thread, and those that it starts, on the CPU of the call that is stopped.
void preempt_share_cpu(void);

// Before the thread that is to be stopped starts its call, and before anyone awaits that.
void preempt_expect(void);

// In that thread, around the call. The second tells whether it was stopped, and keeps errno.
void preempt_arm(uint64_t address);
bool preempt_disarm(void);

// In the thread that goes on. Returns once the call has been stopped, has returned or sleeps.
void preempt_await(void);
