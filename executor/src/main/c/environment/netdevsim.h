// The simulated switch netdevsim0, whose ports are the network devices netdevsim0 to netdevsim3.
#pragma once

// Makes it in the caller's network namespace, unless it is there or the kernel lacks the driver.
// The guest has only one, so another namespace may lose it. Takes an rtnetlink socket.
void netdevsim_provide(int fd, unsigned char first_host);
