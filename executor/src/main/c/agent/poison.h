// Making uninitialised kernel memory recognisable.
#pragma once

#include <stdint.h>

// Fills the objects that kmalloc will hand out next with this byte, as far as the kernel allows.
void poison_heap(uint8_t byte);
