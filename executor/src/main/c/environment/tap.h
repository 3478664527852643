// The tap device syz_tun, through which programs inject frames. Its descriptor is TUN_FD.
#pragma once

#include <stdbool.h>

// NULL if the kernel has tun devices, or else why not.
const char *tap_set_up(void);

// Both take an rtnetlink socket. Creating a device also configures it.
void tap_create(int fd);
void tap_configure(int fd);

// Drops the frames that the kernel has sent. Returns false if the device has been deleted.
bool tap_drain(void);
