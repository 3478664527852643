// Finds a function of the running kernel. Only root sees the addresses.
#pragma once

#include <stdint.h>

// Ends the process if the kernel has none of this name.
uint64_t kernel_symbol(const char *name);
