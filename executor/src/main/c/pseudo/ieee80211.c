#include "pseudo/ieee80211.h"

#include <errno.h>
#include <net/if.h>
#include <string.h>
#include <sys/socket.h>

#include "environment/wifi.h"
#include "runtime/idle.h"
#include "runtime/memory.h"
#include "runtime/system.h"

// The kernel exports no header with these.
enum { HWSIM_REGISTER = 1, HWSIM_FRAME };
enum { HWSIM_RECEIVER = 1, HWSIM_FRAME_BYTES = 3, HWSIM_RATE_INDEX = 5, HWSIM_SIGNAL };

#define MAX_WIFI_FRAME 2304
#define SIGNAL_DBM -30

enum ibss_mode { IBSS_AWAITED, IBSS_AFTER_SCAN, IBSS_NOT_AWAITED };

static bool deliver_frame(int fd, const uint8_t *radio, const uint8_t *frame, size_t size)
{
	struct netlink_message message;
	if (!wifi_begin_request(fd, &message, HWSIM_FAMILY, HWSIM_FRAME))
		return false;
	netlink_add(&message, HWSIM_RECEIVER, radio, 6);
	netlink_add_number(&message, HWSIM_RATE_INDEX, 0);
	netlink_add_number(&message, HWSIM_SIGNAL, SIGNAL_DBM);
	netlink_add(&message, HWSIM_FRAME_BYTES, frame, size);
	return netlink_ask(fd, &message) == 0;
}

// Only the socket that acts as the medium may send frames. Once it is closed, the radios hear each
// other again.
static bool deliver_as_medium(int fd, const uint8_t *radio, const uint8_t *frame, size_t size)
{
	struct netlink_message message;
	if (!wifi_begin_request(fd, &message, HWSIM_FAMILY, HWSIM_REGISTER) || netlink_ask(fd, &message) != 0)
		return false;
	if (memcmp(radio, "\xff\xff\xff\xff\xff\xff", 6) != 0)
		return deliver_frame(fd, radio, frame, size);
	bool heard = false;
	for (int each = 0; each < WIFI_RADIOS; each++)
		heard |= deliver_frame(fd, WIFI_ADDRESS(each), frame, size);
	return heard;
}

long syz_80211_inject_frame(long radio_address, long frame, long size)
{
	uint8_t radio[6], bytes[MAX_WIFI_FRAME];
	if ((size_t)size > sizeof(bytes)) {
		errno = EMSGSIZE;
		return -1;
	}
	memcpy(radio, (const void *)radio_address, sizeof(radio));
	memcpy(bytes, (const void *)frame, size);
	int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);
	if (fd < 0)
		return -1;
	bool delivered = deliver_as_medium(fd, radio, bytes, size);
	close_quietly(fd);
	if (!delivered)
		return -1;
	await_idle();
	return 0;
}

long syz_80211_join_ibss(long interface, long ssid, long size, long mode)
{
	char name[IFNAMSIZ] = "";
	strncat(name, (const char *)interface, sizeof(name) - 1);
	if ((unsigned long)mode > IBSS_NOT_AWAITED) {
		errno = EINVAL;
		return -1;
	}
	int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);
	if (fd < 0)
		return -1;
	volatile bool joined = false;
	errno = EFAULT;
	GUARDED(joined = wifi_join_ibss(fd, name, (const void *)ssid, size, mode == IBSS_AFTER_SCAN));
	if (joined && mode == IBSS_AWAITED)
		joined = wifi_await_carrier(fd, name);
	close_quietly(fd);
	return joined ? 0 : -1;
}
