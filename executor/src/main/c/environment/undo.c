#include "environment/undo.h"

#include <linux/netfilter/nfnetlink.h>
#include <linux/nexthop.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <linux/xfrm.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "environment/state.h"
#include "runtime/system.h"

// Inferred descriptions give their devices indices from here on, and put them in this group.
#define FIRST_PROGRAM_LINK 301
#define PROGRAM_LINK_GROUP 93

#define NETFILTER_TYPE(subsystem, message) (NFNL_SUBSYS_##subsystem << 8 | (message))
#define NFT_DELETE_TABLE NETFILTER_TYPE(NFTABLES, 2)

// Messages that another one reverses, which repeats their body or flushes all with an empty one.
static const struct reversal {
	int protocol, made, removed, flags;
	bool flushes, global;
} reversals[] = {
	{NETLINK_ROUTE, RTM_NEWADDR, .removed = RTM_DELADDR},
	{NETLINK_ROUTE, RTM_NEWROUTE, .removed = RTM_DELROUTE},
	{NETLINK_ROUTE, RTM_NEWNEIGH, .removed = RTM_DELNEIGH},
	{NETLINK_ROUTE, RTM_NEWRULE, .removed = RTM_DELRULE},
	{NETLINK_ROUTE, RTM_NEWADDRLABEL, .removed = RTM_DELADDRLABEL},
	{NETLINK_ROUTE, RTM_NEWACTION, RTM_DELACTION, .flags = NLM_F_ROOT},
	{NETLINK_XFRM, XFRM_MSG_NEWSA, XFRM_MSG_FLUSHSA, .flushes = true},
	{NETLINK_XFRM, XFRM_MSG_ALLOCSPI, XFRM_MSG_FLUSHSA, .flushes = true},
	{NETLINK_XFRM, XFRM_MSG_NEWPOLICY, XFRM_MSG_FLUSHPOLICY, .flushes = true},
	{NETLINK_XFRM, XFRM_MSG_UPDPOLICY, XFRM_MSG_FLUSHPOLICY, .flushes = true},
	{NETLINK_NETFILTER, NETFILTER_TYPE(NFTABLES, 0), NFT_DELETE_TABLE, .flushes = true},
	{NETLINK_NETFILTER, NETFILTER_TYPE(CTNETLINK, 0), NETFILTER_TYPE(CTNETLINK, 2), .flushes = true},
	{NETLINK_NETFILTER, NETFILTER_TYPE(CTNETLINK_TIMEOUT, 0), NETFILTER_TYPE(CTNETLINK_TIMEOUT, 2), .flushes = true},
	{NETLINK_NETFILTER, NETFILTER_TYPE(CTHELPER, 0), NETFILTER_TYPE(CTHELPER, 2), .flushes = true, .global = true},
	{NETLINK_NETFILTER, NETFILTER_TYPE(ACCT, 0), NETFILTER_TYPE(ACCT, 3), .flushes = true},
	{NETLINK_NETFILTER, NETFILTER_TYPE(IPSET, 2), .removed = NETFILTER_TYPE(IPSET, 3)},
	{NETLINK_NETFILTER, NETFILTER_TYPE(OSF, 0), NETFILTER_TYPE(OSF, 1), .global = true},
};

// 0 before Linux 5.14, which has no cookies.
static uint64_t network_cookie(int fd)
{
	uint64_t cookie = 0;
	getsockopt(fd, SOL_SOCKET, SO_NETNS_COOKIE, &cookie, &(socklen_t){sizeof(cookie)});
	return cookie;
}

static void forget_undo_request(struct undo_list *list, unsigned index)
{
	list->count--;
	memmove(&list->requests[index], &list->requests[index + 1], (list->count - index) * sizeof(list->requests[0]));
}

static void keep_undo_request(const struct undo_request *request)
{
	// Rather lose a request than wait for another thread, which the program may have killed.
	static atomic_flag busy;
	if (atomic_flag_test_and_set(&busy))
		return;
	struct undo_list *list = &environment_state->undo;
	for (unsigned i = list->count; i-- > 0;) {
		const struct undo_request *old = &list->requests[i];
		if (old->network == request->network && old->protocol == request->protocol &&
		    memcmp(&old->message, &request->message, request->message.header.nlmsg_len) == 0)
			forget_undo_request(list, i);
	}
	if (list->count == MAX_UNDO_REQUESTS)
		forget_undo_request(list, 0);
	list->requests[list->count++] = *request;
	atomic_flag_clear(&busy);
}

static void note_link(struct undo_request *request, const struct ifinfomsg *link)
{
	if (link->ifi_index < FIRST_PROGRAM_LINK)
		return;
	struct ifinfomsg fixed = {.ifi_index = link->ifi_index};
	netlink_begin(&request->message, RTM_DELLINK, 0, &fixed, sizeof(fixed));
	keep_undo_request(request);
	// This goes first: the devices of a group wait for their grace periods together.
	netlink_begin(&request->message, RTM_DELLINK, 0, &(struct ifinfomsg){0}, sizeof(fixed));
	netlink_add_number(&request->message, IFLA_GROUP, PROGRAM_LINK_GROUP);
	keep_undo_request(request);
}

static void note_qdisc(struct undo_request *request, const struct tcmsg *qdisc)
{
	struct tcmsg fixed = {
		.tcm_ifindex = qdisc->tcm_ifindex,
		.tcm_parent = qdisc->tcm_parent == TC_H_INGRESS ? TC_H_INGRESS : TC_H_ROOT,
	};
	netlink_begin(&request->message, RTM_DELQDISC, 0, &fixed, sizeof(fixed));
	keep_undo_request(request);
}

static void note_next_hop(struct undo_request *request, const char *body, size_t size)
{
	const struct nlattr *attribute;
	for (size_t at = sizeof(struct nhmsg); at + 2 * NLA_HDRLEN <= size; at += NLA_ALIGN(attribute->nla_len)) {
		attribute = (const void *)(body + at);
		if (attribute->nla_len < NLA_HDRLEN)
			return;
		if (attribute->nla_type == NHA_ID) {
			netlink_begin(&request->message, RTM_DELNEXTHOP, 0, &(struct nhmsg){0}, sizeof(struct nhmsg));
			netlink_add(&request->message, NHA_ID, attribute + 1, sizeof(uint32_t));
			keep_undo_request(request);
		}
	}
}

void undo_note(int fd, int protocol, const struct nlmsghdr *accepted)
{
	const void *body = NLMSG_DATA(accepted);
	size_t size = accepted->nlmsg_len - NLMSG_HDRLEN;
	int type = accepted->nlmsg_type;
	struct undo_request request = {.network = network_cookie(fd), .protocol = protocol};
	if (protocol == NETLINK_ROUTE && type == RTM_NEWLINK && size >= sizeof(struct ifinfomsg)) {
		note_link(&request, body);
	} else if (protocol == NETLINK_ROUTE && type == RTM_NEWQDISC && size >= sizeof(struct tcmsg)) {
		note_qdisc(&request, body);
	} else if (protocol == NETLINK_ROUTE && type == RTM_NEWNEXTHOP) {
		note_next_hop(&request, body, size);
	} else if (protocol == NETLINK_XFRM && type == XFRM_MSG_SETDEFAULT) {
		const uint8_t accept[] = {XFRM_USERPOLICY_ACCEPT, XFRM_USERPOLICY_ACCEPT, XFRM_USERPOLICY_ACCEPT};
		netlink_begin(&request.message, type, 0, accept, sizeof(accept));
		keep_undo_request(&request);
	}
	for (const struct reversal *known = reversals; known < reversals + COUNT(reversals); known++) {
		if (known->protocol != protocol || known->made != type ||
		    (!known->flushes && size > sizeof(request.message.body)))
			continue;
		request.network = known->global ? 0 : request.network;
		if (known->flushes)
			netlink_begin(&request.message, known->removed, 0, &(uint32_t){0}, sizeof(uint32_t));
		else
			netlink_begin(&request.message, known->removed, known->flags, body, size);
		keep_undo_request(&request);
	}
}

static void send_undo_request(const struct undo_request *request)
{
	int fd = socket(AF_NETLINK, SOCK_RAW, request->protocol);
	if (fd < 0)
		return;
	struct netlink_message begin, end;
	struct nfgenmsg batch = {.res_id = __builtin_bswap16(NFNL_SUBSYS_NFTABLES)};
	netlink_begin(&begin, NFNL_MSG_BATCH_BEGIN, 0, &batch, sizeof(batch));
	netlink_begin(&end, NFNL_MSG_BATCH_END, 0, &batch, sizeof(batch));
	bool batched = request->protocol == NETLINK_NETFILTER && request->message.header.nlmsg_type == NFT_DELETE_TABLE;
	struct iovec parts[] = {
		{&begin, batched ? begin.header.nlmsg_len : 0},
		{(void *)&request->message, request->message.header.nlmsg_len},
		{&end, batched ? end.header.nlmsg_len : 0},
	};
	sendmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = COUNT(parts)}, MSG_DONTWAIT);
	close(fd);
}

void undo_all(void)
{
	struct undo_list *list = &environment_state->undo;
	uint64_t here = list->count ? network_cookie(NETWORK_CHANGES_FD) : 0;
	for (unsigned i = list->count; i-- > 0;) {
		struct undo_request request = list->requests[i];
		if (request.network && request.network != here)
			continue;
		forget_undo_request(list, i);
		send_undo_request(&request);
	}
}
