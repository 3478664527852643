// The modules in the initramfs. The host has linked each at an address of its own choice, and never
// learns where the kernel has put it.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Loads them, if there are any. Returns NULL, or why one could not be loaded.
const char *modules_load(void);

// Changes every `stride`-th word, where it is in a module's code, to its linked address.
void modules_to_linked(uint64_t *words, size_t count, size_t stride);

// The other way. Any other address stays as it is.
uint64_t modules_to_loaded(uint64_t address);
