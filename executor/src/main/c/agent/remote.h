// Coverage from the kernel threads and interrupts that work for a program.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Takes whether programs can have USB, Bluetooth or Wi-Fi devices. Sets errno on failure.
bool remote_set_up(bool has_devices);

void remote_clear(void);

// For a worker: how many points there are so far. 0 in a guest without those devices.
uint32_t remote_position(void);

// For the supervisor: the points since remote_clear.
size_t remote_points(uint64_t **points);
