/* Handlers that are found through registrations, in the manner of netlink. */
#include "device.h"

#define MESSAGE_NEW 36
#define MESSAGE_DELETE 37

enum { KIND_PLAIN = 70, KIND_FANCY };

struct message {
	long type;
};

struct route {
	long (*doit)(struct message *message);
};

struct kind {
	long (*change)(long value, long flags);
	const char *name;
	long number;
};

struct notifier {
	long (*notifier_call)(long event);
};

static struct route routes[64];
struct kind *current_kind;
struct notifier *link_chain, *clock_chain;

static long plain_change(long value, long flags)
{
	return probe(20);
}

static long fancy_change(long value, long flags)
{
	return probe(21);
}

struct kind kinds[] = {
	{
		.change = plain_change,
		.name = "plain",
		.number = KIND_PLAIN,
	},
	{
		.change = fancy_change,
		.name = "fancy",
		.number = KIND_FANCY,
	},
};

static long route_new(struct message *message)
{
	return current_kind->change(message->type, 0);
}

static long route_delete(struct message *message)
{
	return probe(22);
}

static long link_event(long event)
{
	return probe(23);
}

static struct notifier link_notifier = {
	.notifier_call = link_event,
};

__attribute__((noipa))
void route_register(long type, long (*doit)(struct message *message))
{
	routes[type].doit = doit;
}

__attribute__((noipa))
void link_notifier_register(struct notifier *notifier)
{
	link_chain = notifier;
}

__attribute__((noipa))
long notifier_call_chain(struct notifier **chain)
{
	return (*chain)->notifier_call(1);
}

__attribute__((section(".init.text"))) void links_init(void)
{
	route_register(MESSAGE_NEW, route_new);
	route_register(MESSAGE_DELETE, route_delete);
	link_notifier_register(&link_notifier);
}

long __x64_sys_sendmsg(struct message *message)
{
	return routes[message->type].doit(message);
}

long __x64_sys_ioctl(void)
{
	return notifier_call_chain(&link_chain);
}

long __x64_sys_adjtimex(void)
{
	return notifier_call_chain(&clock_chain);
}
