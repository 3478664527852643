// Configuring network devices through an rtnetlink socket.
//
// Descriptions name a host on the virtual network by one byte N. It has the addresses
// 172.20.20.N, fe80::N and aa:aa:aa:aa:aa:N.
#pragma once

#include <stdint.h>

#include "environment/netlink.h"

#define LOCAL_HOST 0xaa
#define REMOTE_HOST 0xbb

// 0 if there is no such device.
int links_index(int fd, const char *name);

// Begins a request that brings a device up, to which more attributes may be added.
void links_begin_raising(struct netlink_message *message, int index);
void links_add_mac(struct netlink_message *message, int type, uint8_t host);

void links_assign_ipv4(int fd, int index, const uint8_t address[4], int prefix);
void links_assign_host(int fd, int index, uint8_t host);

// Spares the kernel from asking for the host's hardware address, which nobody would answer.
void links_add_neighbour(int fd, int index, uint8_t host);
