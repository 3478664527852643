#include "environment/links.h"

#include <linux/rtnetlink.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#define HOST_IPV4(host) ((const uint8_t[4]){172, 20, 20, host})
#define HOST_IPV6(host) ((const uint8_t[16]){0xfe, 0x80, [15] = host})
#define CREATE_OR_REPLACE (NLM_F_ACK | NLM_F_CREATE | NLM_F_REPLACE)

int links_index(int fd, const char *name)
{
	struct ifreq request = {0};
	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", name);
	return ioctl(fd, SIOCGIFINDEX, &request) == 0 ? request.ifr_ifindex : 0;
}

void links_begin_raising(struct netlink_message *message, int index)
{
	struct ifinfomsg link = {.ifi_index = index, .ifi_flags = IFF_UP, .ifi_change = IFF_UP};
	netlink_begin(message, RTM_SETLINK, NLM_F_ACK, &link, sizeof(link));
}

void links_add_mac(struct netlink_message *message, int type, uint8_t host)
{
	netlink_add(message, type, (const uint8_t[]){0xaa, 0xaa, 0xaa, 0xaa, 0xaa, host}, 6);
}

static void assign_address(int fd, int index, const uint8_t *address, size_t size, int prefix)
{
	struct ifaddrmsg fixed = {
		.ifa_family = size == 4 ? AF_INET : AF_INET6,
		.ifa_prefixlen = prefix,
		// Until duplicate detection is over, nothing can bind to an IPv6 address.
		.ifa_flags = size == 4 ? 0 : IFA_F_NODAD,
		.ifa_scope = address[0] == 127 ? RT_SCOPE_HOST : RT_SCOPE_UNIVERSE,
		.ifa_index = index,
	};
	struct netlink_message message;
	netlink_begin(&message, RTM_NEWADDR, CREATE_OR_REPLACE, &fixed, sizeof(fixed));
	netlink_add(&message, IFA_LOCAL, address, size);
	netlink_ask(fd, &message);
}

void links_assign_ipv4(int fd, int index, const uint8_t address[4], int prefix)
{
	assign_address(fd, index, address, 4, prefix);
}

void links_assign_host(int fd, int index, uint8_t host)
{
	assign_address(fd, index, HOST_IPV4(host), 4, 24);
	assign_address(fd, index, HOST_IPV6(host), 16, 120);
}

static void add_neighbour_entry(int fd, int index, const uint8_t *address, size_t size)
{
	struct ndmsg fixed = {
		.ndm_family = size == 4 ? AF_INET : AF_INET6,
		.ndm_ifindex = index,
		.ndm_state = NUD_PERMANENT,
	};
	struct netlink_message message;
	netlink_begin(&message, RTM_NEWNEIGH, CREATE_OR_REPLACE, &fixed, sizeof(fixed));
	netlink_add(&message, NDA_DST, address, size);
	links_add_mac(&message, NDA_LLADDR, address[size - 1]);
	netlink_ask(fd, &message);
}

void links_add_neighbour(int fd, int index, uint8_t host)
{
	add_neighbour_entry(fd, index, HOST_IPV4(host), 4);
	add_neighbour_entry(fd, index, HOST_IPV6(host), 16);
}
