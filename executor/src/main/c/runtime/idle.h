// Waiting for the kernel's threads to finish what a call has handed them.
#pragma once

// Sleeps until no other task wants a CPU, or a short limit has passed. Leaves errno as it was.
void await_idle(void);
