// A network namespace's devices, and their repair when many programs share it.
#pragma once

void network_populate(void);

// Brings back the loopback and tap devices if a program has changed them. Costs two calls if not.
void network_repair(void);
