#include "pseudo/ethernet.h"

#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "runtime/system.h"

#define MAX_FRAME_PIECES 4
#define IPV6_HEADER_SIZE 40

// Holds the longest IPv4 header and the start of a TCP header.
#define FRAME_START_SIZE 128

struct frame_pieces {
	uint32_t keep_rest;
	uint32_t count;
	uint32_t sizes[MAX_FRAME_PIECES];
};

long syz_emit_ethernet(long size, long frame, long fragments)
{
	struct frame_pieces wanted = {.keep_rest = true};
	if (fragments)
		memcpy(&wanted, (const void *)fragments, sizeof(wanted));
	struct iovec pieces[MAX_FRAME_PIECES + 1];
	char *next = (char *)frame;
	size_t left = (uint32_t)size, count = 0;
	for (; count < wanted.count && count < MAX_FRAME_PIECES; count++) {
		size_t piece = wanted.sizes[count] < left ? wanted.sizes[count] : left;
		pieces[count] = (struct iovec){next, piece};
		next += piece;
		left -= piece;
	}
	if (left && (wanted.keep_rest || count == 0))
		pieces[count++] = (struct iovec){next, left};
	return writev(TUN_FD, pieces, count);
}

// 0 if the frame holds no TCP segment.
static size_t tcp_header_offset(const uint8_t *frame)
{
	const uint8_t *ip = frame + ETH_HLEN;
	int protocol = frame[ETH_HLEN - 2] << 8 | frame[ETH_HLEN - 1];
	if (protocol == ETH_P_IP && ip[9] == IPPROTO_TCP)
		return ETH_HLEN + (ip[0] & 0xf) * 4;
	if (protocol == ETH_P_IPV6 && ip[6] == IPPROTO_TCP)
		return ETH_HLEN + IPV6_HEADER_SIZE;
	return 0;
}

long syz_extract_tcp_res(long numbers, long sequence_increment, long acknowledgement_increment)
{
	for (;;) {
		uint8_t frame[FRAME_START_SIZE] = {0};
		ssize_t size = read(TUN_FD, frame, sizeof(frame));
		if (size <= 0)
			return -1;
		// Two ports, then the two numbers.
		uint32_t words[3];
		size_t offset = tcp_header_offset(frame);
		if (!offset || offset + sizeof(words) > (size_t)size)
			continue;
		memcpy(words, frame + offset, sizeof(words));
		words[1] = htonl(ntohl(words[1]) + sequence_increment);
		words[2] = htonl(ntohl(words[2]) + acknowledgement_increment);
		memcpy((void *)numbers, &words[1], 2 * sizeof(uint32_t));
		return 0;
	}
}
