#include "environment/tap.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/if_link.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "environment/links.h"
#include "runtime/system.h"

#define TUN_PATH "/dev/net/tun"
#define TAP_NAME "syz_tun"

// A fixed index finds the device after a program has renamed it. netdevice.txt names it too.
#define TAP_INDEX 200

// The default length of the device's queue.
#define MAX_STALE_FRAMES 1000

const char *tap_set_up(void)
{
	return chmod(TUN_PATH, 0666) == 0 ? NULL : "the kernel lacks CONFIG_TUN";
}

void tap_create(int fd)
{
	int tun = open(TUN_PATH, O_RDWR | O_NONBLOCK);
	if (!reserve_fd(tun, TUN_FD))
		return;
	struct ifreq request = {.ifr_name = TAP_NAME, .ifr_flags = IFF_TAP | IFF_NO_PI};
	if (ioctl(TUN_FD, TUNSETIFINDEX, &(int){TAP_INDEX}) != 0 || ioctl(TUN_FD, TUNSETIFF, &request) != 0) {
		close(TUN_FD);
		return;
	}
	// These would be frames that no program caused.
	write_text("/proc/sys/net/ipv6/conf/" TAP_NAME "/accept_dad", "0");
	write_text("/proc/sys/net/ipv6/conf/" TAP_NAME "/router_solicitations", "0");
	tap_configure(fd);
}

void tap_configure(int fd)
{
	struct netlink_message message;
	links_begin_raising(&message, TAP_INDEX);
	netlink_add_text(&message, IFLA_IFNAME, TAP_NAME);
	netlink_add_number(&message, IFLA_MTU, ETH_DATA_LEN);
	links_add_mac(&message, IFLA_ADDRESS, LOCAL_HOST);
	netlink_ask(fd, &message);
	links_assign_host(fd, TAP_INDEX, LOCAL_HOST);
	links_add_neighbour(fd, TAP_INDEX, REMOTE_HOST);
}

bool tap_drain(void)
{
	char start[ETH_HLEN];
	for (int i = 0; i < MAX_STALE_FRAMES; i++) {
		if (read(TUN_FD, start, sizeof(start)) < 0)
			return errno != EBADFD;
	}
	return true;
}
