// Building netlink requests, and waiting for their answers.
#pragma once

#include <linux/netlink.h>
#include <stddef.h>
#include <stdint.h>

struct netlink_message {
	struct nlmsghdr header;
	// The largest request holds an 802.11 frame. Of an answer, only the start is ever needed.
	char body[2560];
};

// Begins a request with the fixed header of its family.
void netlink_begin(struct netlink_message *message, int type, int flags, const void *fixed, size_t size);

// Returns the new attribute. To nest others in it, add them and then call netlink_end_nest.
struct nlattr *netlink_add(struct netlink_message *message, int type, const void *value, size_t size);
struct nlattr *netlink_add_text(struct netlink_message *message, int type, const char *text);
struct nlattr *netlink_add_number(struct netlink_message *message, int type, uint32_t number);
void netlink_end_nest(struct netlink_message *message, struct nlattr *nest);

// Sends a request and overwrites it with the answer. Returns 0, or -1 with errno set.
int netlink_ask(int fd, struct netlink_message *message);
