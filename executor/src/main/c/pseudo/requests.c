#include "pseudo/requests.h"

#include <errno.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netlink.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>

#include "environment/undo.h"

#define REQUEST_ROOM 16384
#define ANSWER_ROOM 32768
#define MAX_ANSWERS 64
#define MAX_REPAIRS 3
#define MAX_REPAIR_DEPTH 12

// Headers older than Linux 6.1 lack these two.
#define ACK_MISSING_TYPE 5
#define ACK_MISSING_NEST 6

__thread void (*netlink_reply_observer)(const void *message, size_t size);

// What goes to the kernel in one send. A message's sequence number is its offset plus one.
struct request_unit {
	size_t size;
	_Alignas(struct nlmsghdr) char bytes[REQUEST_ROOM];
};

// The offsets count from the start of the refused message, and are 0 if the ack has none.
struct refusal {
	int error;
	uint32_t sequence, bad_offset, missing_type, missing_nest;
};

// NULL if no whole message starts there.
static struct nlmsghdr *whole_message(char *bytes, size_t size, size_t at)
{
	struct nlmsghdr *message = (void *)(bytes + at);
	return at + NLMSG_HDRLEN <= size && message->nlmsg_len >= NLMSG_HDRLEN && message->nlmsg_len <= size - at
		       ? message
		       : NULL;
}

#define FOR_EACH_MESSAGE(message, at, bytes, size) \
	for (size_t at = 0; (message = whole_message(bytes, size, at)); at += NLMSG_ALIGN(message->nlmsg_len))

static void read_refusal(struct nlmsghdr *ack, struct refusal *refusal)
{
	struct nlmsgerr *body = NLMSG_DATA(ack);
	if (refusal->error || ack->nlmsg_len < NLMSG_LENGTH(sizeof(int)) || body->error >= 0)
		return;
	*refusal = (struct refusal){.error = -body->error, .sequence = ack->nlmsg_seq};
	if (ack->nlmsg_type != NLMSG_ERROR || !(ack->nlmsg_flags & NLM_F_ACK_TLVS))
		return;
	size_t echoed = ack->nlmsg_flags & NLM_F_CAPPED ? NLMSG_HDRLEN : NLMSG_ALIGN(body->msg.nlmsg_len);
	for (size_t at = NLMSG_HDRLEN + sizeof(int) + echoed; at + NLA_HDRLEN + sizeof(uint32_t) <= ack->nlmsg_len;) {
		struct nlattr *attribute = (void *)((char *)ack + at);
		uint32_t value = *(uint32_t *)(attribute + 1);
		if (attribute->nla_type == NLMSGERR_ATTR_OFFS)
			refusal->bad_offset = value;
		else if (attribute->nla_type == ACK_MISSING_TYPE)
			refusal->missing_type = value;
		else if (attribute->nla_type == ACK_MISSING_NEST)
			refusal->missing_nest = value;
		if (attribute->nla_len < NLA_HDRLEN)
			break;
		at += NLA_ALIGN(attribute->nla_len);
	}
}

static struct refusal exchange(int fd, struct request_unit *unit)
{
	struct nlmsghdr *message;
	FOR_EACH_MESSAGE(message, at, unit->bytes, unit->size)
		message->nlmsg_seq = at + 1;
	struct sockaddr_nl kernel = {.nl_family = AF_NETLINK};
	if (sendto(fd, unit->bytes, unit->size, MSG_DONTWAIT, (void *)&kernel, sizeof(kernel)) < 0)
		return (struct refusal){.error = errno};
	// The kernel answers within the send, and goes on with a dump within each receive.
	struct refusal refusal = {0};
	_Alignas(struct nlmsghdr) char answer[ANSWER_ROOM];
	ssize_t size;
	for (int i = 0; i < MAX_ANSWERS && (size = recv(fd, answer, sizeof(answer), MSG_DONTWAIT)) > 0; i++) {
		FOR_EACH_MESSAGE(message, at, answer, size) {
			if (netlink_reply_observer)
				netlink_reply_observer(message, message->nlmsg_len);
			if (message->nlmsg_type == NLMSG_ERROR || message->nlmsg_type == NLMSG_DONE)
				read_refusal(message, &refusal);
		}
	}
	return refusal;
}

// The attribute that holds `target`, if attributes fill all from `at` to `end`; otherwise 0.
static size_t holder_in_run(const char *message, size_t at, size_t end, size_t target)
{
	size_t holder = 0;
	while (at + NLA_HDRLEN <= end) {
		size_t size = ((const struct nlattr *)(message + at))->nla_len;
		if (size < NLA_HDRLEN || size > end - at)
			return 0;
		if (at <= target && target < at + size)
			holder = at;
		at += NLA_ALIGN(size);
	}
	return holder;
}

// Lists the attributes from the outermost down to the one at `target`, and returns their number,
// or 0. A fixed header of unknown size may come before the attributes on any level.
static int path_to_attribute(const char *message, size_t start, size_t end, size_t target, size_t *path, int room)
{
	for (size_t first = start; first <= target && room > 0; first += NLA_ALIGNTO) {
		path[0] = holder_in_run(message, first, end, target);
		if (path[0] == target)
			return 1;
		if (!path[0])
			continue;
		size_t size = ((const struct nlattr *)(message + path[0]))->nla_len;
		int below = path_to_attribute(message, path[0] + NLA_HDRLEN, path[0] + size, target, path + 1, room - 1);
		return below ? below + 1 : 0;
	}
	return 0;
}

static bool repair_request(struct request_unit *unit, const struct refusal *refusal)
{
	// Such an ack points at the name of an object, and the message means nothing without it.
	if (refusal->error == ENOENT || refusal->error == EEXIST || refusal->error == EBUSY || refusal->error == ENODEV)
		return false;
	struct nlmsghdr *header = refusal->sequence ? whole_message(unit->bytes, unit->size, refusal->sequence - 1) : NULL;
	size_t target = refusal->missing_type ? refusal->missing_nest : refusal->bad_offset;
	if (!header || target >= header->nlmsg_len || header->nlmsg_len % NLMSG_ALIGNTO)
		return false;
	char *message = (char *)header, *end = unit->bytes + unit->size;
	size_t path[MAX_REPAIR_DEPTH];
	int depth = target ? path_to_attribute(message, NLMSG_HDRLEN, header->nlmsg_len, target, path, MAX_REPAIR_DEPTH) : 0;
	if (!depth && (target || !refusal->missing_type))
		return false;
	size_t extent = target ? NLA_ALIGN(((struct nlattr *)(message + target))->nla_len) : header->nlmsg_len;
	char *after = message + target + extent;
	long growth;
	if (refusal->missing_type) {
		// The ack does not tell the attribute's type. Most are numbers of 32 bits.
		struct {
			struct nlattr header;
			uint32_t value;
		} added = {{sizeof(added), refusal->missing_type}, 1};
		growth = sizeof(added);
		if (unit->size + growth > REQUEST_ROOM)
			return false;
		memmove(after + growth, after, end - after);
		memcpy(after, &added, growth);
	} else {
		growth = -(long)extent;
		memmove(message + target, after, end - after);
		depth--;
	}
	for (int i = 0; i < depth; i++)
		((struct nlattr *)(message + path[i]))->nla_len += growth;
	header->nlmsg_len += growth;
	unit->size += growth;
	return true;
}

// Returns the errno of the last try.
static int send_unit(int fd, int protocol, struct request_unit *unit, long *repairs)
{
	struct refusal refusal = exchange(fd, unit);
	for (int i = 0; i < MAX_REPAIRS && refusal.error && repair_request(unit, &refusal); i++) {
		refusal = exchange(fd, unit);
		++*repairs;
	}
	struct nlmsghdr *message;
	FOR_EACH_MESSAGE(message, at, unit->bytes, refusal.error ? 0 : unit->size)
		undo_note(fd, protocol, message);
	return refusal.error;
}

long syz_netlink_send(long fd, long messages, long size)
{
	int protocol;
	if (getsockopt(fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &(socklen_t){sizeof(protocol)}) != 0 ||
	    setsockopt(fd, SOL_NETLINK, NETLINK_EXT_ACK, &(int){1}, sizeof(int)) != 0)
		return -1;
	if (size < NLMSG_HDRLEN || size > REQUEST_ROOM) {
		errno = EMSGSIZE;
		return -1;
	}
	struct request_unit unit;
	long repairs = 0;
	int first_error = 0;
	for (long at = 0; at < size; at += NLMSG_ALIGN(unit.size)) {
		const struct nlmsghdr *next = whole_message((char *)messages, size, at);
		bool alone = next && !(protocol == NETLINK_NETFILTER && next->nlmsg_type == NFNL_MSG_BATCH_BEGIN);
		size_t taken = unit.size = alone ? next->nlmsg_len : (size_t)(size - at);
		memcpy(unit.bytes, (char *)messages + at, taken);
		// The kernel passes over a message of a wrong length in silence.
		int error = next ? send_unit(fd, protocol, &unit, &repairs) : EBADMSG;
		first_error = first_error ? first_error : error;
		unit.size = taken;
	}
	errno = first_error;
	return first_error ? -1 : repairs;
}
