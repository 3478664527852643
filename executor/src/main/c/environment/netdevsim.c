#include "environment/netdevsim.h"

#include <linux/rtnetlink.h>
#include <net/if.h>
#include <stdio.h>
#include <unistd.h>

#include "environment/links.h"
#include "runtime/system.h"

#define NETDEVSIM_BUS "/sys/bus/netdevsim"

// The ports are born with the first free names of the form ethN.
#define ETHERNET_NAMES 16

static int ethernet_index(int fd, int number)
{
	char name[IFNAMSIZ];
	snprintf(name, sizeof(name), "eth%d", number);
	return links_index(fd, name);
}

static void name_port(int fd, int index, unsigned char port, unsigned char host)
{
	char name[IFNAMSIZ];
	snprintf(name, sizeof(name), "netdevsim%d", port);
	struct netlink_message message;
	links_begin_raising(&message, index);
	netlink_add_text(&message, IFLA_IFNAME, name);
	links_add_mac(&message, IFLA_ADDRESS, host);
	netlink_ask(fd, &message);
	links_assign_host(fd, index, host);
}

void netdevsim_provide(int fd, unsigned char first_host)
{
	if (links_index(fd, "netdevsim0") || access(NETDEVSIM_BUS, F_OK) != 0)
		return;
	if (access(NETDEVSIM_BUS "/devices/netdevsim0", F_OK) == 0)
		write_text(NETDEVSIM_BUS "/del_device", "0");
	bool taken[ETHERNET_NAMES];
	for (int i = 0; i < ETHERNET_NAMES; i++)
		taken[i] = ethernet_index(fd, i);
	if (!write_text(NETDEVSIM_BUS "/new_device", "0 4"))
		return;
	for (int i = 0, port = 0; i < ETHERNET_NAMES; i++) {
		int index = taken[i] ? 0 : ethernet_index(fd, i);
		if (index) {
			name_port(fd, index, port, first_host + port);
			port++;
		}
	}
}
