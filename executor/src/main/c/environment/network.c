#include "environment/network.h"

#include <errno.h>
#include <linux/if_ether.h>
#include <linux/rtnetlink.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "environment/links.h"
#include "environment/state.h"
#include "environment/tap.h"
#include "environment/undo.h"
#include "runtime/system.h"

#define LOOPBACK_INDEX 1
#define LOOPBACK_MTU 65536
#define TIME_WAIT_LIMIT "/proc/sys/net/ipv4/tcp_max_tw_buckets"

// Bounds the work when something in the background keeps changing the devices.
#define MAX_CHANGE_NOTICES 1000
#define MAX_FRAMES_ANSWERED 100

static void watch_devices(void)
{
	struct sockaddr_nl groups = {.nl_family = AF_NETLINK, .nl_groups = RTMGRP_LINK | RTMGRP_IPV4_IFADDR};
	if (reserve_fd(socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK, NETLINK_ROUTE), NETWORK_CHANGES_FD))
		(void)!bind(NETWORK_CHANGES_FD, (void *)&groups, sizeof(groups));
}

static bool take_change_notices(void)
{
	int count = 0;
	char start;
	while (count < MAX_CHANGE_NOTICES && (read(NETWORK_CHANGES_FD, &start, 1) >= 0 || errno == ENOBUFS))
		count++;
	return count > 0;
}

static void configure_loopback(int fd)
{
	struct netlink_message message;
	links_begin_raising(&message, LOOPBACK_INDEX);
	netlink_add_text(&message, IFLA_IFNAME, "lo");
	netlink_add_number(&message, IFLA_MTU, LOOPBACK_MTU);
	netlink_ask(fd, &message);
	links_assign_ipv4(fd, LOOPBACK_INDEX, (const uint8_t[]){127, 0, 0, 1}, 8);
}

// Programs use few ports, and one connection in TIME_WAIT would take a port from all for a minute.
static void forbid_time_wait(void)
{
	write_text(TIME_WAIT_LIMIT, "0");
}

void network_allow_time_wait(void)
{
	environment_state->time_wait_allowed = true;
	write_text(TIME_WAIT_LIMIT, "4096");
}

void network_populate(void)
{
	// ICMP sockets are off by default. A user namespace that maps one group refuses the wide range.
	if (!write_text("/proc/sys/net/ipv4/ping_group_range", "0 65535"))
		write_text("/proc/sys/net/ipv4/ping_group_range", "0 0");
	forbid_time_wait();
	int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);
	if (fd < 0)
		return;
	// All devices share one subnet, and the first to have it gets the traffic.
	tap_create(fd);
	close(fd);
	watch_devices();
}

static void swap_ends(uint8_t *bytes, size_t half)
{
	for (size_t i = 0; i < half; i++) {
		uint8_t first = bytes[i];
		bytes[i] = bytes[half + i];
		bytes[half + i] = first;
	}
}

// Turns a TCP segment into the peer's reset. Swapping fields changes no checksum.
static bool turn_into_reset(uint8_t *frame)
{
	uint8_t *ip = frame + ETH_HLEN;
	int kind = frame[ETH_HLEN - 2] << 8 | frame[ETH_HLEN - 1];
	bool v4 = kind == ETH_P_IP && ip[9] == IPPROTO_TCP;
	struct tcphdr *tcp = (void *)(ip + (v4 ? (ip[0] & 0xf) * 4 : 40));
	if ((!v4 && (kind != ETH_P_IPV6 || ip[6] != IPPROTO_TCP)) || tcp->rst)
		return false;
	swap_ends(frame, ETH_ALEN);
	swap_ends(ip + (v4 ? 12 : 8), v4 ? 4 : 16);
	swap_ends((uint8_t *)&tcp->source, sizeof(tcp->source));
	swap_ends((uint8_t *)&tcp->seq, sizeof(tcp->seq));
	tcp->rst = 1;
	uint32_t sum = (uint16_t)~ntohs(tcp->check) + TH_RST;
	tcp->check = htons(~(sum + (sum >> 16)));
	return true;
}

// A closed connection to the tap device would keep its port until its retransmissions run out.
static void reset_tap_connections(void)
{
	uint8_t frame[ETH_FRAME_LEN];
	ssize_t size;
	for (int i = 0; i < MAX_FRAMES_ANSWERED && (size = read(TUN_FD, frame, sizeof(frame))) > 0; i++) {
		if (turn_into_reset(frame))
			(void)!write(TUN_FD, frame, size);
	}
}

void network_repair(void)
{
	reset_tap_connections();
	if (environment_state->time_wait_allowed) {
		environment_state->time_wait_allowed = false;
		forbid_time_wait();
	}
	undo_all();
	bool tap_deleted = !tap_drain();
	if (!take_change_notices() && !tap_deleted)
		return;
	int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);
	if (fd < 0)
		return;
	configure_loopback(fd);
	if (tap_deleted)
		tap_create(fd);
	else
		tap_configure(fd);
	close(fd);
	take_change_notices();
}
