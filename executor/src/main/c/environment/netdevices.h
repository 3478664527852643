// The virtual network devices that syzkaller's descriptions know by name.
#pragma once

// Takes an rtnetlink socket. Makes those devices that the kernel has drivers for.
void netdevices_create(int fd);
