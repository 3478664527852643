#include "environment/netlink.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

// The socket may be a program's, with answers to its own requests waiting in it.
#define OUR_SEQUENCE 0x5d1ff

static void netlink_append(struct netlink_message *message, const void *bytes, size_t size)
{
	char *end = (char *)message + message->header.nlmsg_len;
	memset(end, 0, NLA_ALIGN(size));
	if (size)
		memcpy(end, bytes, size);
	message->header.nlmsg_len += NLA_ALIGN(size);
}

void netlink_begin(struct netlink_message *message, int type, int flags, const void *fixed, size_t size)
{
	message->header = (struct nlmsghdr){NLMSG_HDRLEN, type, NLM_F_REQUEST | flags, OUR_SEQUENCE, 0};
	netlink_append(message, fixed, size);
}

struct nlattr *netlink_add(struct netlink_message *message, int type, const void *value, size_t size)
{
	struct nlattr *attribute = (void *)((char *)message + message->header.nlmsg_len);
	netlink_append(message, &(struct nlattr){NLA_HDRLEN + size, type}, NLA_HDRLEN);
	netlink_append(message, value, size);
	return attribute;
}

struct nlattr *netlink_add_text(struct netlink_message *message, int type, const char *text)
{
	return netlink_add(message, type, text, strlen(text) + 1);
}

struct nlattr *netlink_add_number(struct netlink_message *message, int type, uint32_t number)
{
	return netlink_add(message, type, &number, sizeof(number));
}

void netlink_end_nest(struct netlink_message *message, struct nlattr *nest)
{
	nest->nla_len = (char *)message + message->header.nlmsg_len - (char *)nest;
}

int netlink_ask(int fd, struct netlink_message *message)
{
	struct sockaddr_nl kernel = {.nl_family = AF_NETLINK};
	if (sendto(fd, message, message->header.nlmsg_len, 0, (void *)&kernel, sizeof(kernel)) < 0)
		return -1;
	// The kernel answers within the send, so there is nothing to wait for.
	ssize_t size;
	do {
		size = recv(fd, message, sizeof(*message), MSG_DONTWAIT);
		if (size < 0)
			return -1;
	} while (size < NLMSG_HDRLEN || message->header.nlmsg_seq != OUR_SEQUENCE);
	message->header.nlmsg_len = size;
	if (message->header.nlmsg_type != NLMSG_ERROR)
		return 0;
	errno = -((struct nlmsgerr *)message->body)->error;
	return errno ? -1 : 0;
}
