#include <linux/kernel.h>

#include "box.h"

static char contents[64];
int box_spin = 2;

static long lid_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	if (cmd != LID_TURN)
		return -ENOTTY;
	return work(arg * box_spin);
}

static const struct file_operations lid_fops = {
	.unlocked_ioctl = lid_ioctl,
};

static long box_create(struct box_create __user *user)
{
	struct box_create request;

	if (copy_from_user(&request, user, sizeof(request)))
		return -EFAULT;
	if (request.flags & ~BOX_FLAGS || request.items < 2 || request.items > BOX_MAX_ITEMS)
		return -EINVAL;
	request.id = work(request.items);
	return copy_to_user(user, &request, sizeof(request));
}

static long box_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	void __user *user = (void __user *)arg;

	switch (cmd) {
	case BOX_STORE: {
		struct box_store request;

		if (copy_from_user(&request, user, sizeof(request)))
			return -EFAULT;
		work(request.id);
		return copy_from_user(contents, u64_to_user_ptr(request.where), request.bytes);
	}
	case BOX_CREATE:
		return box_create(user);
	case BOX_WATCH:
		return fdget(arg);
#ifdef CONFIG_BOX_LEGACY
	case BOX_LEGACY:
		return 0;
#endif
	case BOX_OPEN_LID:
		return anon_inode_getfd("lid", &lid_fops, 0, 0);
	}
	return -ENOTTY;
}

static int box_fetch(struct box_message *to, const char __user *from)
{
	return copy_from_user(to, from, sizeof(*to));
}

static long box_write(struct file *file, const char __user *buffer, unsigned long count, long *at)
{
	struct box_message message;

	if (box_fetch(&message, buffer))
		return -EFAULT;
	switch (message.kind) {
	case BOX_PING:
		return work(message.body.ping);
	case BOX_ROUTE:
		return work(message.body.port + 1);
	}
	return -EINVAL;
}

static const struct file_operations box_fops = {
	.write = box_write,
	.unlocked_ioctl = box_ioctl,
};

struct miscdevice box_device = {
	.name = "box",
	.fops = &box_fops,
	.nodename = "toys/box",
};

static const struct kernel_param spin_parameter __attribute__((used)) = {
	.name = "box.spin",
	.perm = 0644,
	.arg = &box_spin,
};
