// A network namespace's devices, and their repair when many programs share it.
#pragma once

void network_populate(void);

// Lets TCP connections enter TIME_WAIT until the next repair.
void network_allow_time_wait(void);

// Brings back the loopback and tap devices if a program has changed them. Costs three calls if not.
void network_repair(void);
