#include "environment/netdevices.h"

#include <errno.h>
#include <linux/rtnetlink.h>
#include <linux/veth.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "environment/links.h"
#include "environment/netdevsim.h"
#include "environment/state.h"
#include "runtime/system.h"

// Descriptions expect the devices' own addresses among the hosts 10 to 68. Each device has its
// own, whichever others exist.
#define FIRST_DEVICE_HOST 10

struct netdevice {
	const char *kind, *name;
	// The other end of a pair, and the device that this end is enslaved to.
	const char *peer, *peer_master;
	// The device that this one is stacked on.
	const char *lower;
	// The one attribute that its kind cannot do without.
	struct {
		int type, size;
		uint32_t value;
	} option;
};

// A device comes after those that it refers to.
static const struct netdevice netdevices[] = {
	{"dummy", .name = "dummy0"},
	{"bridge", .name = "bridge0"},
	{"bond", .name = "bond0"},
	{"team", .name = "team0"},
	{"batadv", .name = "batadv0"},
	{"vcan", .name = "vcan0"},
	{"vxcan", "vxcan0", .peer = "vxcan1"},
	{"wireguard", .name = "wg0"},
	{"wireguard", .name = "wg1"},
	{"wireguard", .name = "wg2"},
	{"geneve", "geneve0", .option = {IFLA_GENEVE_COLLECT_METADATA, 0, 0}},
	{"veth", "veth0", .peer = "veth1"},
	{"veth", "veth0_to_bridge", "bridge_slave_0", .peer_master = "bridge0"},
	{"veth", "veth1_to_bridge", "bridge_slave_1", .peer_master = "bridge0"},
	{"veth", "veth0_to_bond", "bond_slave_0", .peer_master = "bond0"},
	{"veth", "veth1_to_bond", "bond_slave_1", .peer_master = "bond0"},
	{"veth", "veth0_to_team", "team_slave_0", .peer_master = "team0"},
	{"veth", "veth1_to_team", "team_slave_1", .peer_master = "team0"},
	{"veth", "veth0_to_batadv", "batadv_slave_0", .peer_master = "batadv0"},
	{"veth", "veth1_to_batadv", "batadv_slave_1", .peer_master = "batadv0"},
	{"veth", "veth0_vlan", .peer = "veth1_vlan"},
	{"veth", "veth0_macvtap", .peer = "veth1_macvtap"},
	{"vlan", "vlan0", .lower = "veth0_vlan", .option = {IFLA_VLAN_ID, 2, 0}},
	{"vlan", "vlan1", .lower = "veth0_vlan", .option = {IFLA_VLAN_ID, 2, 1}},
	{"macvlan", "macvlan0", .lower = "veth1_vlan"},
	{"macvlan", "macvlan1", .lower = "veth1_vlan"},
	{"ipvlan", "ipvlan0", .lower = "veth0_vlan"},
	{"ipvlan", "ipvlan1", .lower = "veth0_vlan"},
	{"macvtap", "macvtap0", .lower = "veth0_macvtap"},
	{"macsec", "macsec0", .lower = "veth1_macvtap"},
	{"xfrm", "xfrm0", .lower = "lo", .option = {IFLA_XFRM_IF_ID, 4, 1}},
};

_Static_assert(COUNT(netdevices) <= 64, "each device needs a bit of unknown_devices");

// Their drivers put these into every network namespace, but leave them down.
static const char *const fallback_tunnels[] = {
	"tunl0", "gre0", "gretap0", "erspan0", "ip_vti0", "ip6_vti0", "sit0", "ip6tnl0", "ip6gre0",
};

static void describe_kind(struct netlink_message *message, const struct netdevice *device)
{
	struct nlattr *info = netlink_add(message, IFLA_LINKINFO, NULL, 0);
	netlink_add_text(message, IFLA_INFO_KIND, device->kind);
	if (device->peer || device->option.type) {
		struct nlattr *data = netlink_add(message, IFLA_INFO_DATA, NULL, 0);
		if (device->peer) {
			// vxcan numbers this attribute as veth does.
			struct ifinfomsg link = {0};
			struct nlattr *peer = netlink_add(message, VETH_INFO_PEER, &link, sizeof(link));
			netlink_add_text(message, IFLA_IFNAME, device->peer);
			netlink_end_nest(message, peer);
		} else {
			netlink_add(message, device->option.type, &device->option.value, device->option.size);
		}
		netlink_end_nest(message, data);
	}
	netlink_end_nest(message, info);
}

static int create_netdevice(int fd, const struct netdevice *device)
{
	int lower = device->lower ? links_index(fd, device->lower) : 0;
	if ((device->lower && !lower) || (device->peer_master && !links_index(fd, device->peer_master)))
		return ENODEV;
	struct netlink_message message;
	struct ifinfomsg link = {0};
	netlink_begin(&message, RTM_NEWLINK, NLM_F_ACK | NLM_F_CREATE | NLM_F_EXCL, &link, sizeof(link));
	netlink_add_text(&message, IFLA_IFNAME, device->name);
	if (lower)
		netlink_add_number(&message, IFLA_LINK, lower);
	describe_kind(&message, device);
	return netlink_ask(fd, &message) == 0 ? 0 : errno;
}

static void raise_netdevice(int fd, const char *name, const char *master, uint8_t host)
{
	int index = links_index(fd, name);
	if (!index)
		return;
	struct netlink_message message;
	if (master) {
		// Bonds and teams take only devices that are down.
		struct ifinfomsg link = {.ifi_index = index};
		netlink_begin(&message, RTM_SETLINK, NLM_F_ACK, &link, sizeof(link));
		netlink_add_number(&message, IFLA_MASTER, links_index(fd, master));
		netlink_ask(fd, &message);
	} else {
		// Apart from raising it, since devices that are not Ethernet refuse this.
		struct ifinfomsg link = {.ifi_index = index};
		netlink_begin(&message, RTM_SETLINK, NLM_F_ACK, &link, sizeof(link));
		links_add_mac(&message, IFLA_ADDRESS, host);
		netlink_ask(fd, &message);
		links_assign_host(fd, index, host);
	}
	links_begin_raising(&message, index);
	netlink_ask(fd, &message);
}

// Asking for an unknown kind makes the kernel look for a module, so it is done only once a boot.
static void forget_kind(const char *kind)
{
	for (size_t i = 0; i < COUNT(netdevices); i++) {
		if (strcmp(netdevices[i].kind, kind) == 0)
			environment_state->unknown_devices |= 1ull << i;
	}
}

static bool same(const char *first, const char *second)
{
	return first && second && strcmp(first, second) == 0;
}

static bool is_named(const char *name, const void *text, size_t size)
{
	return name && (!text || memmem(text, size, name, strlen(name)));
}

// Those that the text names, the ports of such a master, and all that any of these stands on.
static uint64_t wanted_devices(const void *text, size_t size)
{
	uint64_t wanted = 0;
	for (size_t i = COUNT(netdevices); i-- > 0;) {
		const struct netdevice *device = &netdevices[i];
		if (environment_state->unknown_devices >> i & 1)
			continue;
		if (is_named(device->name, text, size) || is_named(device->peer, text, size) ||
		    is_named(device->peer_master, text, size))
			wanted |= 1ull << i;
		for (size_t earlier = 0; (wanted >> i & 1) && earlier < i; earlier++) {
			const struct netdevice *other = &netdevices[earlier];
			if (same(device->peer_master, other->name) || same(device->lower, other->name) ||
			    same(device->lower, other->peer))
				wanted |= 1ull << earlier;
		}
	}
	return wanted;
}

static bool is_down(int fd, const char *name)
{
	struct ifreq request = {0};
	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", name);
	return ioctl(fd, SIOCGIFFLAGS, &request) == 0 && !(request.ifr_flags & IFF_UP);
}

static void provide_netdevice(int fd, const struct netdevice *device, uint8_t host)
{
	if (links_index(fd, device->name))
		return;
	int error = create_netdevice(fd, device);
	if (error == EOPNOTSUPP)
		forget_kind(device->kind);
	if (error)
		return;
	raise_netdevice(fd, device->name, NULL, host);
	if (device->peer)
		raise_netdevice(fd, device->peer, device->peer_master, host + 1);
}

static unsigned wanted_tunnels(const void *text, size_t size)
{
	unsigned tunnels = 0;
	for (size_t i = 0; i < COUNT(fallback_tunnels); i++)
		tunnels |= is_named(fallback_tunnels[i], text, size) << i;
	return tunnels;
}

void netdevices_prepare_namespace(const void *text, size_t size)
{
	write_text("/proc/sys/net/core/fb_tunnels_only_for_init_net", wanted_tunnels(text, size) ? "0" : "1");
}

void netdevices_provide(const void *text, size_t size)
{
	uint64_t wanted = wanted_devices(text, size);
	unsigned tunnels = wanted_tunnels(text, size);
	bool simulator = is_named("netdevsim", text, size);
	int fd = wanted || tunnels || simulator ? socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE) : -1;
	if (fd < 0)
		return;
	uint8_t host = FIRST_DEVICE_HOST;
	for (size_t i = 0; i < COUNT(netdevices); i++) {
		const struct netdevice *device = &netdevices[i];
		if ((wanted & ~environment_state->unknown_devices) >> i & 1)
			provide_netdevice(fd, device, host);
		host += device->peer && !device->peer_master ? 2 : 1;
	}
	for (size_t i = 0; i < COUNT(fallback_tunnels); i++, host++) {
		if ((tunnels >> i & 1) && is_down(fd, fallback_tunnels[i]))
			raise_netdevice(fd, fallback_tunnels[i], NULL, host);
	}
	if (simulator)
		netdevsim_provide(fd, host);
	close(fd);
}
