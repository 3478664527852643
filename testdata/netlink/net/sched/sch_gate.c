#include <net/netlink.h>

struct tc_gate_qopt {
	u8 lanes;
	u32 low;
	u32 high;
};

static int gate_init(void *sch, struct nlattr *opt)
{
	struct tc_gate_qopt *options = nla_data(opt);

	if (options->lanes < 2 || options->lanes > 5 || options->low >= options->high)
		return -EINVAL;
	return 0;
}

static int gate_graft(void)
{
	return state;
}

static const struct Qdisc_class_ops gate_class_ops = { .graft = gate_graft };

struct Qdisc_ops gate_qdisc_ops = { .cl_ops = &gate_class_ops, .id = "gate", .init = gate_init };
