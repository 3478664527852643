// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* Finds the nodes and network interfaces that a driver has made, whatever their names. */
#include <linux/etherdevice.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/if_arp.h>
#include <linux/netdevice.h>
#include <linux/nsproxy.h>
#include <linux/rtnetlink.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "fake.h"

#define INTERFACE_NAME "fake0"

/* From drivers/base/base.h. */
const char *device_get_devnode(struct device *dev, umode_t *mode, kuid_t *uid, kgid_t *gid, const char **allocated);

struct search {
	bool (*wanted)(struct device *, const char *);
	const char *name;
	int to_skip;
	struct device *found;
};

static int visit(struct device *dev, void *data)
{
	struct search *search = data;

	if (search->wanted(dev, search->name) && search->to_skip-- == 0) {
		search->found = get_device(dev);
		return 1;
	}
	return device_for_each_child(dev, search, visit);
}

struct device *fake_find(struct device *top, bool (*wanted)(struct device *, const char *), const char *name, int index)
{
	struct search search = {wanted, name, index};

	device_for_each_child(top, &search, visit);
	return search.found;
}

static bool is_of(struct device *dev, const char *subsystem)
{
	return !strcmp(dev->class ? dev->class->name : dev->bus ? dev->bus->name : "", subsystem);
}

static bool is_node_of(struct device *dev, const char *subsystem)
{
	return dev->devt && (!subsystem[0] || is_of(dev, subsystem));
}

long fake_open_node(struct device *dev, const struct fake_open *request)
{
	char subsystem[32] = "", path[96];
	const char *allocated = NULL, *name;
	struct device *node;
	struct file *file;
	int fd;

	if (strncpy_from_user(subsystem, request->subsystem, sizeof(subsystem) - 1) < 0)
		return -EFAULT;
	node = fake_find(dev, is_node_of, subsystem, request->index);
	if (!node)
		return -ENOENT;
	name = device_get_devnode(node, NULL, NULL, NULL, &allocated);
	snprintf(path, sizeof(path), "/dev/%s", name ?: "-");
	kfree(allocated);
	put_device(node);
	fd = get_unused_fd_flags(0);
	if (fd < 0)
		return fd;
	file = filp_open(path, (request->flags & (O_ACCMODE | O_NONBLOCK | O_EXCL)) | O_NOCTTY, 0);
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}

/* Brings the interface up in the caller's namespace, and returns its index. */
long fake_start_network(struct device *dev)
{
	long result = -ENOENT;
#ifdef CONFIG_NET
	struct device *found;

	/* No interface is unregistered while this is held. */
	rtnl_lock();
	found = fake_find(dev, is_of, "net", 0);
	if (found) {
		struct net_device *interface = to_net_dev(found);

		put_device(found);
		if (interface->type == ARPHRD_ETHER && !is_valid_ether_addr(interface->dev_addr))
			eth_hw_addr_set(interface, (const u8[ETH_ALEN]){0xaa, 0xaa, 0xaa, 0xaa, 0xaa, 0xfa});
		/* A wireless one refuses to move, and is brought up where it is. */
		dev_change_net_namespace(interface, current->nsproxy->net_ns, INTERFACE_NAME);
		result = dev_change_flags(interface, interface->flags | IFF_UP, NULL) ?: interface->ifindex;
	}
	rtnl_unlock();
#endif
	return result;
}
