#include <net/netlink.h>

enum { LAMP_CMD_UNSPEC, LAMP_CMD_NEW, LAMP_CMD_SET, LAMP_CMD_PEEK, LAMP_CMD_DIM, LAMP_CMD_MOVE };
enum { LAMP_A_UNSPEC, LAMP_A_MODE, LAMP_A_LEVEL, LAMP_A_COLOUR, LAMP_A_TIMER, LAMP_A_OLD, LAMP_A_STEPS };
enum { TIMER_A_UNSPEC, TIMER_A_SECONDS };
enum { STEP_A_UNSPEC, STEP_A_PAUSE, STEP_A_FLASH };
enum { LAMP_DIMMED = 11, LAMP_COLOURED = 13 };

#define LAMP_MAX_SECONDS (6 * 10)

static const struct nla_policy timer_policy[] = {
	[TIMER_A_SECONDS] = { .type = NLA_U32 },
};

static const struct nla_policy lamp_policy[] = {
	[LAMP_A_MODE] = { .type = NLA_U32 },
	[LAMP_A_LEVEL] = { .type = NLA_U8, .validation_type = NLA_VALIDATE_RANGE, .min = 5, .max = 90 },
	[LAMP_A_COLOUR] = { .type = NLA_U32 },
	[LAMP_A_TIMER] = { .type = NLA_NESTED },
	[LAMP_A_OLD] = { .type = NLA_REJECT },
	[LAMP_A_STEPS] = { .type = NLA_NESTED },
};

static int set_timer(const struct nlattr *nest, u32 *seconds)
{
	struct nlattr *tb[TIMER_A_SECONDS + 1];
	int err = nla_parse_nested(tb, TIMER_A_SECONDS, nest, timer_policy, NULL);

	if (err < 0)
		return err;
	if (!tb[TIMER_A_SECONDS])
		return -EINVAL;
	*seconds = ntohl(nla_get_be32(tb[TIMER_A_SECONDS]));
	return 0;
}

static int lamp_new(void *skb, struct genl_info *info)
{
	struct nlattr **tb = info->attrs;
	u32 seconds;
	int err;

	if (!tb[LAMP_A_MODE] || tb[LAMP_A_OLD])
		return -EINVAL;
	switch (nla_get_u32(tb[LAMP_A_MODE])) {
	case LAMP_DIMMED:
		if (!tb[LAMP_A_LEVEL] || tb[LAMP_A_COLOUR])
			return -EINVAL;
		break;
	case LAMP_COLOURED:
		err = -EINVAL;
		if (!tb[LAMP_A_COLOUR] || tb[LAMP_A_LEVEL])
			goto out;
		break;
	default:
		return -EINVAL;
	}
	if (tb[LAMP_A_TIMER]) {
		err = set_timer(tb[LAMP_A_TIMER], &seconds);
		if (err)
			goto out;
		if (seconds == 0 || seconds > LAMP_MAX_SECONDS)
			return -EINVAL;
	}
	err = 0;
out:
	return err;
}

static int check_level(u8 level)
{
	switch (level) {
	case 7:
	case 70:
		return 0;
	default:
		break;
	}
	return -EINVAL;
}

static int lamp_dim(void *skb, struct genl_info *info)
{
	if (!info->attrs[LAMP_A_LEVEL])
		return -EINVAL;
	return check_level(nla_get_u8(info->attrs[LAMP_A_LEVEL]));
}

static int lamp_set(void *skb, struct genl_info *info)
{
	struct nlattr *step;
	int rest;

	if (!info->attrs[LAMP_A_STEPS])
		return -EINVAL;
	nla_for_each_nested(step, info->attrs[LAMP_A_STEPS], rest) {
		if (nla_type(step) == STEP_A_PAUSE)
			state += nla_get_u32(step);
		else if (nla_type(step) == STEP_A_FLASH)
			state += nla_get_u8(step);
	}
	return 0;
}

static int lamp_peek(void *skb, struct genl_info *info)
{
	return nla_get_u32(info->attrs[LAMP_A_COLOUR]) == state;
}

static int check_move(struct nlattr **tb)
{
	int err = -EINVAL;

	if (tb[LAMP_A_COLOUR]) {
		if (tb[LAMP_A_LEVEL])
			goto out;
		return 0;
	}
	if (!tb[LAMP_A_LEVEL])
		goto out;
	if (tb[LAMP_A_MODE])
		err = -ERANGE;
	if (!state)
		goto out;
	err = 0;
out:
	return err;
}

static int lamp_move(void *skb, struct genl_info *info)
{
	int err = check_move(info->attrs);

	return err;
}

static const struct genl_ops lamp_ops[] = {
	{ .cmd = LAMP_CMD_NEW, .doit = lamp_new },
	{ .cmd = LAMP_CMD_SET, .doit = lamp_set },
	{ .cmd = LAMP_CMD_PEEK, .doit = lamp_peek },
	{ .cmd = LAMP_CMD_DIM, .doit = lamp_dim },
	{ .cmd = LAMP_CMD_MOVE, .doit = lamp_move },
};

struct genl_family lamp_family = {
	.name = "lamp",
	.version = 3,
	.policy = lamp_policy,
	.ops = lamp_ops,
	.n_ops = 5,
};
