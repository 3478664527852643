#include "environment/wifi.h"

#include <errno.h>
#include <linux/genetlink.h>
#include <linux/nl80211.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "environment/links.h"
#include "pseudo/sockets.h"
#include "runtime/idle.h"
#include "runtime/system.h"

// The kernel exports no header with these.
#define HWSIM_NEW_RADIO 4
#define HWSIM_WITH_P2P_DEVICE 14
#define HWSIM_DESTROY_ON_CLOSE 16
#define HWSIM_PERMANENT_ADDRESS 22

#define IBSS_MEGAHERTZ 2412
#define MAX_SSID 32
#define CARRIER_LIMIT_MICROS 2000000
#define CARRIER_POLL_MICROS 500

const char *wifi_check(void)
{
	return access("/sys/class/mac80211_hwsim", F_OK) == 0 ? NULL : "the kernel lacks CONFIG_MAC80211_HWSIM";
}

bool wifi_begin_request(int fd, struct netlink_message *message, const char *family, uint8_t command)
{
	long id = syz_genetlink_get_family_id((long)family, fd);
	if (id < 0)
		return false;
	netlink_begin(message, id, NLM_F_ACK, &(struct genlmsghdr){.cmd = command}, GENL_HDRLEN);
	return true;
}

static bool interface_flags(int fd, const char *interface, unsigned long command, short *flags)
{
	struct ifreq request = {.ifr_flags = *flags};
	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", interface);
	if (ioctl(fd, command, &request) != 0)
		return false;
	*flags = request.ifr_flags;
	return true;
}

static bool begin_nl80211(int fd, struct netlink_message *message, uint8_t command, int index)
{
	if (!wifi_begin_request(fd, message, NL80211_GENL_NAME, command))
		return false;
	netlink_add_number(message, NL80211_ATTR_IFINDEX, index);
	return true;
}

static bool raise_as_ad_hoc(int fd, const char *interface, int index)
{
	struct netlink_message message;
	if (!begin_nl80211(fd, &message, NL80211_CMD_SET_INTERFACE, index))
		return false;
	netlink_add_number(&message, NL80211_ATTR_IFTYPE, NL80211_IFTYPE_ADHOC);
	short flags = 0;
	if (netlink_ask(fd, &message) != 0 || !interface_flags(fd, interface, SIOCGIFFLAGS, &flags))
		return false;
	flags |= IFF_UP;
	return interface_flags(fd, interface, SIOCSIFFLAGS, &flags);
}

bool wifi_join_ibss(int fd, const char *interface, const void *ssid, size_t size, bool scan)
{
	if (size > MAX_SSID) {
		errno = EINVAL;
		return false;
	}
	int index = links_index(fd, interface);
	struct netlink_message message;
	if (!index || !raise_as_ad_hoc(fd, interface, index) ||
	    !begin_nl80211(fd, &message, NL80211_CMD_LEAVE_IBSS, index))
		return false;
	// This fails unless it is in a network already.
	netlink_ask(fd, &message);
	if (!begin_nl80211(fd, &message, NL80211_CMD_JOIN_IBSS, index))
		return false;
	netlink_add(&message, NL80211_ATTR_SSID, ssid, size);
	netlink_add_number(&message, NL80211_ATTR_WIPHY_FREQ, IBSS_MEGAHERTZ);
	if (!scan) {
		netlink_add(&message, NL80211_ATTR_MAC, "\x50\x50\x50\x50\x50\x50", 6);
		netlink_add(&message, NL80211_ATTR_FREQ_FIXED, NULL, 0);
	}
	return netlink_ask(fd, &message) == 0;
}

bool wifi_await_carrier(int fd, const char *interface)
{
	await_idle();
	for (uint64_t deadline = now_micros() + CARRIER_LIMIT_MICROS; now_micros() < deadline;) {
		short flags = 0;
		if (!interface_flags(fd, interface, SIOCGIFFLAGS, &flags))
			return false;
		if (flags & IFF_RUNNING)
			return true;
		if (usleep(CARRIER_POLL_MICROS) != 0)
			return false;
	}
	errno = ETIMEDOUT;
	return false;
}

static void create_radio(uint8_t radio)
{
	struct netlink_message message;
	if (!wifi_begin_request(RADIOS_FD, &message, HWSIM_FAMILY, HWSIM_NEW_RADIO))
		return;
	netlink_add(&message, HWSIM_PERMANENT_ADDRESS, WIFI_ADDRESS(radio), 6);
	netlink_add(&message, HWSIM_WITH_P2P_DEVICE, NULL, 0);
	netlink_add(&message, HWSIM_DESTROY_ON_CLOSE, NULL, 0);
	// The radio's number comes back in place of an error code, so the answer tells nothing.
	netlink_ask(RADIOS_FD, &message);
}

void wifi_provide(void)
{
	static const char *const interfaces[WIFI_RADIOS] = {"wlan0", "wlan1"};
	if (!reserve_fd(socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC), RADIOS_FD))
		return;
	bool joined[WIFI_RADIOS];
	for (int radio = 0; radio < WIFI_RADIOS; radio++) {
		create_radio(radio);
		joined[radio] = wifi_join_ibss(RADIOS_FD, interfaces[radio], "\1\1\1\1\1\1", 6, false);
	}
	for (int radio = 0; radio < WIFI_RADIOS; radio++) {
		if (joined[radio])
			wifi_await_carrier(RADIOS_FD, interfaces[radio]);
	}
}
