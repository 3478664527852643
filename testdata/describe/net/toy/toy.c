#include <linux/kernel.h>

#define SOL_TOY 253
#define TOY_SPEED 1
#define TOY_COLOUR 2

static const int speeds[] = {10, 20, 50};
static int toy_limit, toy_other, toy_limit_max = 12;

static int toy_setsockopt(struct sock *sk, int level, int name, void __user *value, unsigned int size)
{
	int number;

	if (level != SOL_TOY)
		return -EINVAL;
	if (copy_from_sockptr(&number, value, sizeof(number)))
		return -EFAULT;
	switch (name) {
	case TOY_COLOUR:
		return work(number);
	case TOY_SPEED:
		if (number < 0 || number > ARRAY_SIZE(speeds))
			return -EINVAL;
		return work(speeds[number]);
	}
	return -EINVAL;
}

struct proto toy_prot = {.setsockopt = toy_setsockopt, .name = "TOY"};
static const struct proto_ops toy_ops = {.family = 2};
static struct inet_protosw toy_protosw __attribute__((used)) = {2, 253, &toy_prot, &toy_ops};

static struct ctl_table toy_table[] = {
	{
		.procname = "other",
		.data = &toy_other,
		.maxlen = sizeof(int),
		.mode = 0644,
		.proc_handler = proc_dointvec_minmax,
	},
	{
		.procname = "limit",
		.data = &toy_limit,
		.maxlen = sizeof(int),
		.mode = 0644,
		.proc_handler = proc_dointvec_minmax,
		.extra2 = &toy_limit_max,
	},
};

static long toy_mode_write(struct file *file, const char __user *text, unsigned long count, long *at)
{
	return sysfs_streq(text, "turbo") ? work(count) : -EINVAL;
}

static const struct file_operations toy_mode_fops = {.write = toy_mode_write};

int toy_init(void)
{
	debugfs_create_file("toy_mode", 0200, 0, 0, &toy_mode_fops);
	return register_sysctl("net/toy", toy_table);
}
