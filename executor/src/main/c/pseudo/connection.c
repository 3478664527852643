#include "pseudo/connection.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>
#include <linux/sctp.h>

#include "environment/network.h"
#include "runtime/system.h"

// connection.txt has the same flags and ports.
#define CONNECTION_FIXED_PORTS 1
#define CONNECTION_NONBLOCKING 2
#define CONNECTION_SCTP_EXTENSIONS 4
#define CONNECTION_SCTP_INTERLEAVING 8
#define CONNECTION_SCTP_AUTHENTICATION 16
#define CONNECTION_TLS_ULP 32
#define CONNECTION_TIME_WAIT 64
#define CONNECTION_SERVER_PORT 20002
#define CONNECTION_CLIENT_PORT 20003

#define MAX_SCTP_PACKET 2048

enum sctp_chunk_kind {
	CHUNK_DATA = 0,
	CHUNK_INIT = 1,
	CHUNK_INIT_ACK = 2,
	CHUNK_SACK = 3,
	CHUNK_SHUTDOWN = 7,
	CHUNK_ECNE = 12,
	CHUNK_CWR = 13,
	CHUNK_I_DATA = 0x40,
	CHUNK_ASCONF_ACK = 0x80,
	CHUNK_RECONF = 0x82,
	CHUNK_FORWARD_TSN = 0xc0,
	CHUNK_ASCONF = 0xc1,
	CHUNK_I_FORWARD_TSN = 0xc2,
};

#define RECONF_RESPONSE 16

struct connection_ends {
	int client, server, listener;
	uint32_t server_tag, client_tsn, server_tsn;
};

// Both families have the port in the same place.
union endpoint {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

struct sctp_wire_packet {
	uint16_t from, to;
	uint32_t tag, checksum;
	uint8_t chunks[MAX_SCTP_PACKET];
};

static union endpoint loopback_endpoint(int family, int port)
{
	if (family == AF_INET6)
		return (union endpoint){.v6 = {AF_INET6, htons(port), .sin6_addr = IN6ADDR_LOOPBACK_INIT}};
	return (union endpoint){.v4 = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}}};
}

static void enable_sctp_option(int fd, int name, unsigned value)
{
	setsockopt(fd, IPPROTO_SCTP, name, &(struct sctp_assoc_value){0, value}, sizeof(struct sctp_assoc_value));
}

// Extensions are agreed on in the handshake, so a program could not add them later.
static void offer_sctp_extensions(int fd, long options)
{
	if (options & CONNECTION_SCTP_EXTENSIONS) {
		enable_sctp_option(fd, SCTP_RECONFIG_SUPPORTED, 1);
		enable_sctp_option(fd, SCTP_ENABLE_STREAM_RESET, SCTP_ENABLE_STRRESET_MASK);
		enable_sctp_option(fd, SCTP_PR_SUPPORTED, 1);
	}
	if (options & CONNECTION_SCTP_INTERLEAVING) {
		write_text("/proc/sys/net/sctp/intl_enable", "1");
		setsockopt(fd, IPPROTO_SCTP, SCTP_FRAGMENT_INTERLEAVE, &(int){1}, sizeof(int));
		enable_sctp_option(fd, SCTP_INTERLEAVING_SUPPORTED, 1);
	}
	if (options & CONNECTION_SCTP_AUTHENTICATION) {
		enable_sctp_option(fd, SCTP_AUTH_SUPPORTED, 1);
		enable_sctp_option(fd, SCTP_ASCONF_SUPPORTED, 1);
	}
}

static bool open_end(int *fd, int family, int type, int protocol, long options, int port)
{
	*fd = socket(family, type, protocol);
	if (*fd < 0)
		return false;
	if (protocol == IPPROTO_SCTP)
		offer_sctp_extensions(*fd, options);
	bool fixed = options & CONNECTION_FIXED_PORTS;
	if (fixed)
		setsockopt(*fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
	union endpoint own = loopback_endpoint(family, fixed ? port : 0);
	return bind(*fd, &own.any, sizeof(own)) == 0;
}

static bool connect_to_socket(int fd, int other)
{
	union endpoint address;
	socklen_t size = sizeof(address);
	return getsockname(other, &address.any, &size) == 0 && connect(fd, &address.any, size) == 0;
}

// No option tells an association's tags and sequence numbers, but a raw socket sees its handshake.
static void read_sctp_handshake(int raw, int family, struct connection_ends *ends)
{
	uint32_t words[16];
	while (recv(raw, words, sizeof(words), MSG_DONTWAIT) > 0) {
		const uint32_t *chunk = words + (family == AF_INET ? 5 : 0) + 3;
		if ((uint8_t)chunk[0] == CHUNK_INIT)
			ends->client_tsn = ntohl(chunk[4]);
		if ((uint8_t)chunk[0] == CHUNK_INIT_ACK) {
			ends->server_tag = ntohl(chunk[1]);
			ends->server_tsn = ntohl(chunk[4]);
		}
	}
}

static bool join_ends(struct connection_ends *ends, int family, int type, int protocol, long options)
{
	if (!open_end(&ends->client, family, type, protocol, options, CONNECTION_CLIENT_PORT))
		return false;
	if (type == SOCK_DGRAM) {
		return open_end(&ends->server, family, type, protocol, options, CONNECTION_SERVER_PORT) &&
		       connect_to_socket(ends->client, ends->server) && connect_to_socket(ends->server, ends->client);
	}
	if (!open_end(&ends->listener, family, type, protocol, options, CONNECTION_SERVER_PORT) ||
	    listen(ends->listener, 4) != 0)
		return false;
	// A filter or a rule that drops the handshake must not hold the program up.
	const struct timeval patience = {.tv_usec = 100000};
	setsockopt(ends->client, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	setsockopt(ends->listener, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	int raw = protocol == IPPROTO_SCTP ? socket(family, SOCK_RAW, protocol) : -1;
	bool connected = connect_to_socket(ends->client, ends->listener);
	if (raw >= 0) {
		int error = errno;
		read_sctp_handshake(raw, family, ends);
		close(raw);
		errno = error;
	}
	if (!connected)
		return false;
	// A one-to-many socket carries its associations itself.
	ends->server = type == SOCK_SEQPACKET ? dup(ends->listener) : accept(ends->listener, NULL, NULL);
	return ends->server >= 0;
}

static bool finish_end(int fd, long options)
{
	if (options & CONNECTION_NONBLOCKING)
		fcntl(fd, F_SETFL, O_NONBLOCK);
	return !(options & CONNECTION_TLS_ULP) || setsockopt(fd, IPPROTO_TCP, TCP_ULP, "tls", sizeof("tls")) == 0;
}

long syz_connect_pair(long family, long type, long protocol, long options, long ends)
{
	struct connection_ends made = {.client = -1, .server = -1, .listener = -1};
	if (options & CONNECTION_TIME_WAIT)
		network_allow_time_wait();
	if (!join_ends(&made, family, type, protocol, options) || !finish_end(made.client, options) ||
	    !finish_end(made.server, options)) {
		close_quietly(made.client);
		close_quietly(made.server);
		close_quietly(made.listener);
		return -1;
	}
	size_t descriptors = type == SOCK_DGRAM ? 2 : 3;
	memcpy((void *)ends, &made, protocol == IPPROTO_SCTP ? sizeof(made) : descriptors * sizeof(int));
	return 0;
}

static uint32_t sctp_crc32c(const uint8_t *bytes, size_t size)
{
	uint32_t crc = ~0u;
	for (size_t i = 0; i < size; i++) {
		crc ^= bytes[i];
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0x82f63b78 : 0);
	}
	return ~crc;
}

static void add_to_sequence(uint8_t *field, uint32_t base)
{
	*(uint32_t *)field = htonl(ntohl(*(uint32_t *)field) + base);
}

// The serial numbers of ASCONF and RECONF start at the sender's first TSN too.
static void rebase_chunk(uint8_t *chunk, size_t size, uint32_t peer_tsn, uint32_t own_tsn)
{
	switch (size < 8 ? CHUNK_INIT : chunk[0]) {
	case CHUNK_DATA:
	case CHUNK_I_DATA:
	case CHUNK_CWR:
	case CHUNK_FORWARD_TSN:
	case CHUNK_I_FORWARD_TSN:
	case CHUNK_ASCONF:
		add_to_sequence(chunk + 4, peer_tsn);
		break;
	case CHUNK_SACK:
	case CHUNK_SHUTDOWN:
	case CHUNK_ECNE:
	case CHUNK_ASCONF_ACK:
		add_to_sequence(chunk + 4, own_tsn);
		break;
	case CHUNK_RECONF:
		if (size >= 12)
			add_to_sequence(chunk + 8, chunk[5] == RECONF_RESPONSE ? own_tsn : peer_tsn);
		break;
	}
}

// KCOV does not trace the soft interrupt in which the loopback device delivers. The tap device
// delivers on the writer's thread.
static long deliver_through_tap(const struct sctp_wire_packet *packet, size_t size)
{
	write_text("/proc/sys/net/ipv4/conf/all/route_localnet", "1");
	write_text("/proc/sys/net/ipv4/conf/all/accept_local", "1");
	static const uint8_t link[] = {0xaa, 0xaa, 0xaa, 0xaa, 0xaa, 0xaa, 0xaa, 0xaa, 0xaa, 0xaa, 0xaa, 0xbb, 0x08, 0x00};
	uint16_t ip[10] = {0x4500, sizeof(ip) + size, 0, 0, 64 << 8 | IPPROTO_SCTP, 0, 0x7f00, 1, 0x7f00, 1};
	uint32_t sum = 0;
	for (size_t i = 0; i < COUNT(ip); i++)
		sum += ip[i];
	ip[5] = ~(sum + (sum >> 16));
	for (size_t i = 0; i < COUNT(ip); i++)
		ip[i] = htons(ip[i]);
	struct iovec frame[] = {{(void *)link, sizeof(link)}, {ip, sizeof(ip)}, {(void *)packet, size}};
	return writev(TUN_FD, frame, COUNT(frame));
}

long syz_sctp_inject(long fd, long tag, long peer_tsn, long own_tsn, long chunks, long size)
{
	union endpoint own, peer;
	if (getsockname(fd, &own.any, &(socklen_t){sizeof(own)}) != 0)
		return -1;
	if (getpeername(fd, &peer.any, &(socklen_t){sizeof(peer)}) != 0)
		peer.v4.sin_port = htons(CONNECTION_CLIENT_PORT);
	struct sctp_wire_packet packet = {.from = peer.v4.sin_port, .to = own.v4.sin_port, .tag = htonl(tag)};
	size_t used = (size_t)size < sizeof(packet.chunks) ? (size_t)size : sizeof(packet.chunks);
	memcpy(packet.chunks, (const void *)chunks, used);
	for (size_t at = 0, length = 4; at + 4 <= used && length >= 4; at += (length + 3) & ~3ul) {
		length = packet.chunks[at + 2] << 8 | packet.chunks[at + 3];
		rebase_chunk(packet.chunks + at, used - at, peer_tsn, own_tsn);
	}
	used += sizeof(packet) - sizeof(packet.chunks);
	packet.checksum = sctp_crc32c((const uint8_t *)&packet, used);

	if (own.any.sa_family == AF_INET)
		return deliver_through_tap(&packet, used);
	// No other device may carry ::1.
	union endpoint to = loopback_endpoint(AF_INET6, 0);
	int raw = socket(to.any.sa_family, SOCK_RAW, IPPROTO_SCTP);
	if (raw < 0)
		return -1;
	long sent = sendto(raw, &packet, used, 0, &to.any, sizeof(to));
	close_quietly(raw);
	return sent;
}
