// Takes down what a program has set up with syz_netlink_send, before the next program starts.
//
// Programs share a network namespace, since a new one is dear. A rule that drops all packets would
// blind the later ones, and an object that is already there would make their requests fail.
#pragma once

#include <stdint.h>

#include "environment/netlink.h"

#define MAX_UNDO_REQUESTS 32

struct undo_request {
	// The namespace's cookie, or 0 for state of the whole kernel.
	uint64_t network;
	int protocol;
	struct netlink_message message;
};

// The oldest comes first.
struct undo_list {
	unsigned count;
	struct undo_request requests[MAX_UNDO_REQUESTS];
};

// Notes how to reverse a message that the kernel has accepted on this socket.
void undo_note(int fd, int protocol, const struct nlmsghdr *accepted);

// Sends the requests that concern the caller's namespace, the newest first.
void undo_all(void);
