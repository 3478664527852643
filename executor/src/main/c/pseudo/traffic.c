#include "pseudo/traffic.h"

#include <errno.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/virtio_net.h>
#include <netinet/in.h>
#include <netinet/udp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "environment/links.h"
#include "pseudo/requests.h"
#include "runtime/system.h"

#define TRAFFIC_TAP_INDEX 200
#define OWN_DEVICE_HOST 0xac
#define MAX_BURSTS 4
#define MAX_BURST 64
#define MAX_BURST_PACKET 9000
#define MAX_BURST_WAIT_MILLIS 30
#define BURST_SEGMENT_SIZE 1000
// SYN, SYN-ACK and ACK, with room for a stray frame.
#define HANDSHAKE_FRAMES 4
#define TCP_SYN_FLAG 2
#define VLAN_TAG_SIZE 4
#define MAX_BURST_FRAME (ETH_HLEN + VLAN_TAG_SIZE + MAX_BURST_PACKET)

enum burst_way { BURST_FROM_SOCKET, BURST_FROM_RAW_SOCKET, BURST_ARRIVING, BURST_FROM_PACKET_SOCKET };
enum burst_destination { TO_NEIGHBOUR, TO_ROUTED_NETWORK, TO_GROUP, TO_EVERYBODY };
enum burst_echo { ECHO_NOTHING, ECHO_TO_SAME_PORT, ECHO_AS_REPLY };

// inl_burst in the inferred descriptions.
struct burst {
	// The way out, or 0 to leave it to the routes. A device of the program's own is brought up and
	// given a neighbour first.
	int32_t device;
	uint8_t way, version, protocol, destination;
	uint8_t count;
	// The source port steps through this many values.
	uint8_t flows;
	uint8_t ttl, tos;
	// With the IP header.
	uint16_t length;
	uint16_t fragment, source_port, destination_port, window, vlan;
	// TCP's flags, or the type of an ICMP or IGMP message.
	uint8_t kind;
	// Whether the tap device's neighbour sends back what it gets, as the far end of a tunnel would.
	uint8_t echo;
	uint16_t wait_millis;
	// If not 0, a frame ends after this many bytes of its IP packet, whatever its headers say.
	uint16_t cut;
	uint32_t mark, priority;
};

static void put_be16(uint8_t *at, unsigned value)
{
	at[0] = value >> 8;
	at[1] = value;
}

static uint32_t sum_words(const uint8_t *bytes, size_t size)
{
	uint32_t sum = 0;
	for (size_t i = 0; i < size; i++)
		sum += i % 2 ? bytes[i] : bytes[i] << 8;
	return sum;
}

static void put_checksum(uint8_t *at, uint32_t sum)
{
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	put_be16(at, ~sum);
}

static void put_address(uint8_t *at, bool ipv6, enum burst_destination network, uint8_t host)
{
	const uint8_t v4[][4] = {{172, 20, 20, host}, {198, 51, 100, 1}, {239, 1, 1, 1}, {255, 255, 255, 255}};
	const uint8_t v6[][16] = {
		{0xfe, 0x80, [15] = host}, {0x20, 1, 0xd, 0xb8, [15] = 1}, {0xff, 0xe, [15] = 1}, {0xff, 2, [15] = 1}};
	memcpy(at, ipv6 ? v6[network] : v4[network], ipv6 ? 16 : 4);
}

// Returns the offset of the checksum, or 0 if it has none that we know.
static size_t put_transport(uint8_t *at, size_t size, const struct burst *burst, unsigned index)
{
	static const uint8_t syn_options[] = {2, 4, 5, 0xb4, 4, 2, 8, 10, 0, 0, 0, 1, 0, 0, 0, 0, 1, 3, 3, 7};
	if (burst->protocol == IPPROTO_ICMP || burst->protocol == IPPROTO_ICMPV6 || burst->protocol == IPPROTO_IGMP) {
		at[0] = burst->kind;
		if (burst->protocol == IPPROTO_IGMP)
			put_address(at + 4, false, TO_GROUP, 0);
		return 2;
	}
	put_be16(at, burst->source_port + (burst->flows ? index % burst->flows : 0));
	put_be16(at + 2, burst->destination_port);
	if (burst->protocol == IPPROTO_UDP) {
		put_be16(at + 4, size);
		return 6;
	}
	if (burst->protocol != IPPROTO_TCP)
		return 0;
	size_t room = burst->kind & TCP_SYN_FLAG ? size - 20 : 0;
	size_t options = room >= sizeof(syn_options) ? sizeof(syn_options) : room >= 4 ? 4 : 0;
	memcpy(at + 20, syn_options, options);
	at[12] = (20 + options) << 2;
	at[13] = burst->kind;
	put_be16(at + 14, burst->window);
	return 16;
}

// Returns the packet's length.
static size_t put_packet(uint8_t *packet, const struct burst *burst, unsigned index)
{
	bool ipv6 = burst->version == 6, arriving = burst->way == BURST_ARRIVING;
	size_t header = ipv6 ? 40 : 20, address = ipv6 ? 16 : 4;
	size_t least = header + (burst->protocol == IPPROTO_TCP ? 20 : 8);
	size_t length = burst->length < least ? least : burst->length;
	memset(packet, 0, length);
	uint8_t *source = packet + header - 2 * address;
	put_address(source, ipv6, TO_NEIGHBOUR, arriving ? REMOTE_HOST : LOCAL_HOST);
	put_address(source + address, ipv6, burst->destination, arriving ? LOCAL_HOST : REMOTE_HOST);
	if (ipv6) {
		put_be16(packet, 6 << 12 | burst->tos << 4);
		put_be16(packet + 4, length - header);
		put_be16(packet + 6, burst->protocol << 8 | burst->ttl);
	} else {
		put_be16(packet, 0x4500 | burst->tos);
		put_be16(packet + 2, length);
		put_be16(packet + 6, burst->fragment);
		put_be16(packet + 8, burst->ttl << 8 | burst->protocol);
		put_checksum(packet + 10, sum_words(packet, header));
	}
	size_t checksum = put_transport(packet + header, length - header, burst, index);
	uint32_t sum = sum_words(packet + header, length - header);
	if (burst->protocol != IPPROTO_ICMP && burst->protocol != IPPROTO_IGMP)
		sum += sum_words(source, 2 * address) + burst->protocol + length - header;
	if (checksum)
		put_checksum(packet + header + checksum, sum);
	return length;
}

// Returns the frame's length.
static size_t put_frame(uint8_t *frame, const struct burst *burst, unsigned index)
{
	bool arriving = burst->way == BURST_ARRIVING;
	uint8_t sender = arriving ? REMOTE_HOST : LOCAL_HOST, receiver = arriving ? LOCAL_HOST : REMOTE_HOST;
	const uint8_t receivers[][ETH_ALEN] = {
		{0xaa, 0xaa, 0xaa, 0xaa, 0xaa, receiver},
		{0xaa, 0xaa, 0xaa, 0xaa, 0xaa, receiver},
		{1, 0, 0x5e, 1, 1, 1},
		{0xff, 0xff, 0xff, 0xff, 0xff, 0xff},
	};
	memcpy(frame, receivers[burst->destination], ETH_ALEN);
	memcpy(frame + ETH_ALEN, (const uint8_t[]){0xaa, 0xaa, 0xaa, 0xaa, 0xaa, sender}, ETH_ALEN);
	size_t header = ETH_HLEN + (burst->vlan ? VLAN_TAG_SIZE : 0);
	put_be16(frame + 2 * ETH_ALEN, ETH_P_8021Q);
	put_be16(frame + ETH_HLEN, burst->vlan);
	put_be16(frame + header - 2, burst->version == 6 ? ETH_P_IPV6 : ETH_P_IP);
	size_t length = put_packet(frame + header, burst, index);
	return header + (burst->cut && burst->cut < length ? burst->cut : length);
}

static long let_burst_arrive(const struct burst *burst, uint8_t *frame)
{
	for (unsigned i = 0; i < burst->count; i++) {
		if (write(TUN_FD, frame, put_frame(frame, burst, i)) < 0 && errno == EBADF)
			return -1;
	}
	return 0;
}

static void prepare_own_device(int index, bool ipv6)
{
	int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);
	struct netlink_message message;
	links_begin_raising(&message, index);
	if (netlink_ask(fd, &message) == 0) {
		// IPv4 borrows the source address of another device, which is much cheaper.
		if (ipv6)
			links_assign_host(fd, index, OWN_DEVICE_HOST);
		links_add_neighbour(fd, index, REMOTE_HOST);
	}
	close(fd);
}

static void set_socket_number(int fd, int level, int name, int value)
{
	if (value)
		setsockopt(fd, level, name, &value, sizeof(value));
}

static void swap_halves(uint8_t *at, size_t half)
{
	uint8_t first[16];
	memcpy(first, at, half);
	memcpy(at, at + half, half);
	memcpy(at + half, first, half);
}

// Swapping leaves every checksum as it is.
static void echo_frames(enum burst_echo echo, int count, uint8_t *frame)
{
	ssize_t size;
	for (int i = 0; i < count && (size = read(TUN_FD, frame, MAX_BURST_FRAME)) >= ETH_HLEN; i++) {
		bool tagged = frame[2 * ETH_ALEN] == ETH_P_8021Q >> 8;
		uint8_t *ip = frame + ETH_HLEN + (tagged ? VLAN_TAG_SIZE : 0);
		int protocol = ip[-2] << 8 | ip[-1];
		swap_halves(frame, ETH_ALEN);
		if (protocol == ETH_P_IP || protocol == ETH_P_IPV6) {
			bool ipv6 = protocol == ETH_P_IPV6;
			int transport = ip[ipv6 ? 6 : 9];
			swap_halves(ip + (ipv6 ? 8 : 12), ipv6 ? 16 : 4);
			if (echo == ECHO_AS_REPLY && (transport == IPPROTO_UDP || transport == IPPROTO_TCP))
				swap_halves(ip + (ipv6 ? 40 : (ip[0] & 0xf) * 4), 2);
		}
		(void)!write(TUN_FD, frame, size);
	}
}

// Such frames pass no check of the IP layer. A long one leaves segmentation to the device, and has
// only its Ethernet header in the linear part of its skb.
static long send_frames(const struct burst *burst, uint8_t *frame)
{
	int fd = socket(AF_PACKET, SOCK_RAW | SOCK_NONBLOCK, 0);
	if (fd < 0)
		return -1;
	set_socket_number(fd, SOL_SOCKET, SO_MARK, burst->mark);
	set_socket_number(fd, SOL_SOCKET, SO_PRIORITY, burst->priority);
	set_socket_number(fd, SOL_PACKET, PACKET_VNET_HDR, 1);
	struct virtio_net_hdr offload = {.hdr_len = ETH_HLEN};
	if (burst->length > ETH_DATA_LEN) {
		offload.gso_size = BURST_SEGMENT_SIZE;
		offload.gso_type = burst->protocol != IPPROTO_TCP ? VIRTIO_NET_HDR_GSO_UDP
				   : burst->version == 6          ? VIRTIO_NET_HDR_GSO_TCPV6
								  : VIRTIO_NET_HDR_GSO_TCPV4;
	}
	struct sockaddr_ll to = {.sll_family = AF_PACKET, .sll_ifindex = burst->device ? burst->device : TRAFFIC_TAP_INDEX};
	for (unsigned i = 0; i < burst->count; i++) {
		struct iovec parts[] = {{&offload, sizeof(offload)}, {frame, put_frame(frame, burst, i)}};
		sendmsg(fd, &(struct msghdr){.msg_name = &to, .msg_namelen = sizeof(to), .msg_iov = parts, .msg_iovlen = 2}, 0);
	}
	close(fd);
	return 0;
}

// A SYN that comes back as a reply is a simultaneous open, so the socket becomes its own peer.
static void send_stream(int fd, const struct burst *burst, uint8_t *frame)
{
	echo_frames(ECHO_AS_REPLY, HANDSHAKE_FRAMES, frame);
	for (unsigned i = 0; i < burst->count; i++) {
		send(fd, frame, burst->length, MSG_NOSIGNAL);
		echo_frames(ECHO_AS_REPLY, HANDSHAKE_FRAMES, frame);
	}
	// A reset leaves nothing behind to retransmit in a later program.
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
}

static long send_burst(const struct burst *burst, uint8_t *packet)
{
	bool ipv6 = burst->version == 6;
	bool stream = burst->way == BURST_FROM_SOCKET && burst->protocol == IPPROTO_TCP;
	bool datagram = burst->way == BURST_FROM_SOCKET && burst->protocol == IPPROTO_UDP;
	int type = stream ? SOCK_STREAM : datagram ? SOCK_DGRAM : SOCK_RAW;
	int fd = socket(ipv6 ? AF_INET6 : AF_INET, type | SOCK_NONBLOCK, type == SOCK_RAW ? IPPROTO_RAW : 0);
	if (fd < 0)
		return -1;
	set_socket_number(fd, SOL_SOCKET, SO_BINDTOIFINDEX, burst->device);
	set_socket_number(fd, SOL_SOCKET, SO_MARK, burst->mark);
	set_socket_number(fd, SOL_SOCKET, SO_BROADCAST, burst->destination == TO_EVERYBODY);
	set_socket_number(fd, ipv6 ? SOL_IPV6 : SOL_IP, ipv6 ? IPV6_TCLASS : IP_TOS, burst->tos);
	set_socket_number(fd, SOL_SOCKET, SO_PRIORITY, burst->priority);
	if (datagram && burst->length > ETH_DATA_LEN)
		set_socket_number(fd, SOL_UDP, UDP_SEGMENT, BURST_SEGMENT_SIZE);

	uint16_t port = type == SOCK_RAW ? 0 : htons(burst->destination_port);
	struct sockaddr_in to4 = {.sin_family = AF_INET, .sin_port = port};
	struct sockaddr_in6 to6 = {.sin6_family = AF_INET6, .sin6_port = port};
	to6.sin6_scope_id = burst->device ? burst->device : TRAFFIC_TAP_INDEX;
	put_address((uint8_t *)&to4.sin_addr, false, burst->destination, REMOTE_HOST);
	put_address((uint8_t *)&to6.sin6_addr, true, burst->destination, REMOTE_HOST);
	const struct sockaddr *to = ipv6 ? (void *)&to6 : (void *)&to4;
	if (stream)
		(void)!connect(fd, to, sizeof(to6));
	if (stream && burst->echo == ECHO_AS_REPLY)
		send_stream(fd, burst, packet);
	for (unsigned i = 0; i < burst->count && !stream; i++) {
		size_t length = put_packet(packet, burst, i), headers = !datagram ? 0 : ipv6 ? 48 : 28;
		sendto(fd, packet + headers, length - headers, 0, to, ipv6 ? sizeof(to6) : sizeof(to4));
	}
	close(fd);
	return 0;
}

long syz_net_traffic(long after, long wanted)
{
	(void)after;
	struct burst burst = *(const struct burst *)wanted;
	burst.count = burst.count < MAX_BURST ? burst.count : MAX_BURST;
	burst.length = burst.length < MAX_BURST_PACKET ? burst.length : MAX_BURST_PACKET;
	burst.destination %= TO_EVERYBODY + 1;
	uint8_t frame[MAX_BURST_FRAME];
	if (burst.device > TRAFFIC_TAP_INDEX && burst.way != BURST_ARRIVING)
		prepare_own_device(burst.device, burst.version == 6);
	// Frames from before the burst would use up the echoes.
	for (int i = 0; burst.echo && i < MAX_BURST && read(TUN_FD, frame, ETH_HLEN) > 0;)
		i++;
	long failed = burst.way == BURST_ARRIVING             ? let_burst_arrive(&burst, frame)
		      : burst.way == BURST_FROM_PACKET_SOCKET ? send_frames(&burst, frame)
							      : send_burst(&burst, frame);
	if (failed)
		return -1;
	if (burst.wait_millis)
		usleep(1000 * (burst.wait_millis < MAX_BURST_WAIT_MILLIS ? burst.wait_millis : MAX_BURST_WAIT_MILLIS));
	if (burst.echo)
		echo_frames(burst.echo, burst.count, frame);
	return 0;
}

long syz_netlink_use(long fd, long messages, long size, long bursts, long count)
{
	long repairs = syz_netlink_send(fd, messages, size);
	for (long i = 0; repairs >= 0 && i < count && i < MAX_BURSTS; i++)
		syz_net_traffic(fd, bursts + i * sizeof(struct burst));
	return repairs;
}
