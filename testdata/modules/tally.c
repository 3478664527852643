// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "tally.h"

#define TALLY_COUNT _IO(0xb9, 1)
#define TALLY_SUM _IO(0xb9, 2)
#define TALLY_SLOTS 6

static int tally_open(struct inode *inode, struct file *file)
{
	file->private_data = kcalloc(TALLY_SLOTS, sizeof(u32), GFP_KERNEL);
	return file->private_data ? 0 : -ENOMEM;
}

static int tally_release(struct inode *inode, struct file *file)
{
	kfree(file->private_data);
	return 0;
}

static long tally_ioctl(struct file *file, unsigned int command, unsigned long slot)
{
	u32 *counts = file->private_data;

	switch (command) {
	case TALLY_COUNT:
		if (slot >= TALLY_SLOTS)
			return -EINVAL;
		counts[slot]++;
		return 0;
	case TALLY_SUM:
		return tally_sum(counts, TALLY_SLOTS);
	}
	return -ENOTTY;
}

static const struct file_operations tally_operations = {
	.owner = THIS_MODULE,
	.open = tally_open,
	.release = tally_release,
	.unlocked_ioctl = tally_ioctl,
};

static struct miscdevice tally_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "tally",
	.fops = &tally_operations,
};

static int __init tally_init(void)
{
	return misc_register(&tally_device);
}
module_init(tally_init);

MODULE_DESCRIPTION("Counters for each open file of /dev/tally");
MODULE_LICENSE("GPL");
