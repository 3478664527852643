// The virtual network devices that syzkaller's descriptions know by name.
#pragma once

#include <stddef.h>

// Makes those that are missing, that the kernel has drivers for, and whose names occur in the text;
// all of them if it is NULL. Under emulation, making all takes many seconds.
void netdevices_provide(const void *text, size_t size);

// Call it in the initial network namespace. The next new one then gets the fallback tunnels, which
// are much of its cost, only if the text names one or is NULL.
void netdevices_prepare_namespace(const void *text, size_t size);
