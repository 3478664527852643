#include "pseudo/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/genetlink.h>
#include <sched.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "environment/netlink.h"
#include "runtime/system.h"

static long find_family_id(const struct netlink_message *answer)
{
	size_t at = NLMSG_HDRLEN + GENL_HDRLEN;
	while (at + NLA_HDRLEN + sizeof(uint16_t) <= answer->header.nlmsg_len) {
		const struct nlattr *attribute = (const void *)((const char *)answer + at);
		if (attribute->nla_type == CTRL_ATTR_FAMILY_ID)
			return *(const uint16_t *)(attribute + 1);
		if (attribute->nla_len < NLA_HDRLEN)
			break;
		at += NLA_ALIGN(attribute->nla_len);
	}
	errno = EINVAL;
	return -1;
}

long syz_genetlink_get_family_id(long name, long fd)
{
	char family[GENL_NAMSIZ] = "";
	strncat(family, (const char *)name, sizeof(family) - 1);
	struct netlink_message message;
	netlink_begin(&message, GENL_ID_CTRL, 0, &(struct genlmsghdr){.cmd = CTRL_CMD_GETFAMILY}, GENL_HDRLEN);
	netlink_add_text(&message, CTRL_ATTR_FAMILY_NAME, family);

	bool borrowed = (int)fd >= 0;
	int asker = borrowed ? fd : socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);
	if (asker < 0)
		return -1;
	long id = netlink_ask(asker, &message) == 0 ? find_family_id(&message) : -1;
	if (!borrowed)
		close_quietly(asker);
	return id;
}

long syz_init_net_socket(long family, long type, long protocol)
{
	int home = open("/proc/thread-self/ns/net", O_RDONLY);
	// A kernel without network namespaces has only the initial one.
	if (home < 0)
		return errno == ENOENT ? socket(family, type, protocol) : -1;
	if (setns(INITIAL_NETWORK_FD, CLONE_NEWNET) != 0) {
		close_quietly(home);
		return -1;
	}
	int fd = socket(family, type, protocol);
	int error = errno;
	// Going on would let the program at the network through which the guest is reached.
	if (setns(home, CLONE_NEWNET) != 0)
		_exit(1);
	if (fd < 0) {
		close(home);
		errno = error;
		return -1;
	}
	// The socket takes the lowest free number, as it would from a real call.
	long result = dup3(fd, home, type & SOCK_CLOEXEC ? O_CLOEXEC : 0);
	close_quietly(fd);
	return result;
}
