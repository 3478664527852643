#include <net/netlink.h>

struct Qdisc_ops plain_qdisc_ops = { .id = "plain" };

int tc_modify_qdisc(void)
{
	return state;
}
