// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* /dev/syz-device: a file is a device, from FAKE_ADD until it is closed. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/mutex.h>
#include <linux/pm_runtime.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "fake.h"

#define MAX_REPEATS 8

/* From drivers/base/base.h. */
void device_driver_detach(struct device *dev);

static const struct fake_bus *buses[FAKE_BUSES] = {
#ifdef CONFIG_USB
	[FAKE_USB] = &fake_usb,
#endif
#ifdef CONFIG_I2C
	[FAKE_I2C] = &fake_i2c,
#endif
#ifdef CONFIG_SPI_MASTER
	[FAKE_SPI] = &fake_spi,
#endif
	[FAKE_PLATFORM] = &fake_platform,
#ifdef CONFIG_PCI
	[FAKE_PCI] = &fake_pci,
	[FAKE_EMULATED] = &fake_emulated,
#endif
};

static DEFINE_MUTEX(add_lock);
static struct device *root;
static const struct fake_bus *bus;
static struct device *device;
static struct fake_spec spec;
static struct task_struct *adder, *binder;

bool fake_present(void)
{
	return READ_ONCE(bus);
}

bool fake_is(const struct device *dev)
{
	return dev && dev == READ_ONCE(device);
}

/* What hardware would do while its driver waits. */
void fake_progress(void)
{
	const struct fake_bus *now = READ_ONCE(bus);

	fake_count_progress();
	if (now && now->complete)
		now->complete(NULL, 0);
	fake_raise_irqs(false);
}

int fake_copy(void *to, size_t room, const struct fake_buffer *from)
{
	size_t size = min_t(u64, room, from->size);

	return copy_from_user(to, from->start, size) ? -EFAULT : size;
}

static int copy_bytes(struct fake_bytes *to, const struct fake_buffer *from)
{
	int size = fake_copy(to->data, sizeof(to->data), from);

	to->size = max(size, 0);
	return min(size, 0);
}

#define copy_name(to, from) ((from) && strncpy_from_user(to, from, sizeof(to) - 1) < 0)

/* A new device waits for FAKE_BIND, and the devices that its driver adds are probed at once. */
WRAP(void, device_initial_probe, struct device *dev)
{
	bool usb_device = dev->type && dev->type->name && !strcmp(dev->type->name, "usb_device");

	if (current == READ_ONCE(binder) || (current == READ_ONCE(adder) && usb_device))
		(void)!device_attach(dev);
	else if (current != READ_ONCE(adder))
		__real_device_initial_probe(dev);
}

static int add_locked(const struct fake_add *request)
{
	struct device *dev;

	if (bus)
		return -EBUSY;
	if (request->bus >= FAKE_BUSES || !buses[request->bus])
		return -EOPNOTSUPP;
	memset(&spec, 0, sizeof(spec));
	if (copy_name(spec.driver, request->driver) || copy_name(spec.child_driver, request->child_driver) ||
	    copy_name(spec.name, request->name) || copy_name(spec.compatible, request->compatible) ||
	    copy_bytes(&spec.identity, &request->identity) || copy_bytes(&spec.hid_report, &request->hid_report))
		return -EFAULT;
	spec.exact_endpoints = request->exact_endpoints;
	fake_set_answers(&(struct fake_answers){});
	WRITE_ONCE(bus, buses[request->bus]);
	WRITE_ONCE(adder, current);
	dev = bus->add(&spec);
	WRITE_ONCE(adder, NULL);
	if (IS_ERR_OR_NULL(dev)) {
		WRITE_ONCE(bus, NULL);
		return dev ? PTR_ERR(dev) : -ENODEV;
	}
	WRITE_ONCE(device, dev);
	fake_supply(dev, &spec);
	(void)!sysfs_create_link(&root->kobj, &dev->kobj, "device");
	return 0;
}

static int add(struct file *file, const struct fake_add *request)
{
	int error;

#ifdef CONFIG_FAULT_INJECTION
	current->fail_nth = 0;
#endif
	mutex_lock(&add_lock);
	error = add_locked(request);
	if (!error)
		file->private_data = device;
	mutex_unlock(&add_lock);
	return error;
}

static int each_function(struct device *dev, int (*action)(struct device *))
{
	return bus->each_function ? bus->each_function(dev, action) : action(dev);
}

static bool is_bound_to(struct device *dev, const char *name)
{
	struct device_driver *driver = READ_ONCE(dev->driver);

	return driver && !strcmp(driver->name, name);
}

static int bind_function(struct device *dev)
{
	struct device_driver *driver;

	if (dev->driver)
		return -EBUSY;
	if (!spec.driver[0])
		return device_attach(dev) > 0 ? 0 : -ENODEV;
	driver = driver_find(spec.driver, dev->bus);
	return driver && dev->bus->match(dev, driver) > 0 ? device_driver_attach(driver, dev) : -ENOENT;
}

static int bind(struct device *dev)
{
	struct device *child;
	int error;

	if (cmpxchg(&binder, NULL, current))
		return -EBUSY;
	error = each_function(dev, bind_function);
	WRITE_ONCE(binder, NULL);
	if (error || !spec.child_driver[0])
		return error;
	child = fake_find(dev, is_bound_to, spec.child_driver, 0);
	put_device(child);
	return child ? 0 : -ENODEV;
}

static int unbind_function(struct device *dev)
{
	if (!dev->driver)
		return -ENODEV;
	device_driver_detach(dev);
	return 0;
}

static int call_pm(struct device *dev)
{
	const struct dev_pm_ops *pm = dev->driver ? dev->driver->pm : NULL;
	int error;

	if (!pm || !pm->suspend)
		return -EOPNOTSUPP;
	error = pm->suspend(dev);
	return error || !pm->resume ? error : pm->resume(dev);
}

static int suspend_and_resume(struct device *dev)
{
	int error;

	pm_runtime_get_noresume(dev);
	device_lock(dev);
	error = bus->suspend_and_resume ? bus->suspend_and_resume(dev) : call_pm(dev);
	device_unlock(dev);
	pm_runtime_put_noidle(dev);
	return error;
}

static int raise_event(const struct fake_event *event)
{
	static DEFINE_MUTEX(lock);
	static struct fake_bytes packet;
	int error, i;

	if (!mutex_trylock(&lock))
		return -EBUSY;
	fake_let_work_run();
	error = fake_set_answers(&event->answers) ?: copy_bytes(&packet, &event->packet);
	for (i = 0; !error && i < min_t(u32, event->repeat, MAX_REPEATS); i++) {
		if (bus->complete)
			bus->complete(&packet, event->status);
		fake_raise_irqs(true);
	}
	mutex_unlock(&lock);
	return error;
}

static long fake_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct device *dev = READ_ONCE(file->private_data);
	union {
		struct fake_add add;
		struct fake_answers answers;
		struct fake_event event;
		struct fake_open open;
	} in;

#define fetch(member) (copy_from_user(&in.member, (void __user *)argument, sizeof(in.member)) ? -EFAULT : 0)
	if (command == FAKE_ADD)
		return fetch(add) ?: add(file, &in.add);
	if (!dev)
		return -ENODEV;
	switch (command) {
	case FAKE_BIND:
		return fetch(answers) ?: fake_set_answers(&in.answers) ?: bind(dev);
	case FAKE_UNBIND:
		return each_function(dev, unbind_function);
	case FAKE_ANSWER:
		return fetch(answers) ?: fake_set_answers(&in.answers);
	case FAKE_EVENT:
		return fetch(event) ?: raise_event(&in.event);
	case FAKE_SUSPEND:
		return each_function(dev, suspend_and_resume);
	case FAKE_OPEN:
		return fetch(open) ?: fake_open_node(dev, &in.open);
	case FAKE_NETWORK:
		return fake_start_network(dev);
	case FAKE_HURRY:
		fake_hurry(true);
		return 0;
	}
	return -ENOTTY;
}

static int fake_open(struct inode *inode, struct file *file)
{
	file->private_data = NULL;
	return 0;
}

static int fake_release(struct inode *inode, struct file *file)
{
	struct device *dev = file->private_data;

	if (!dev)
		return 0;
	mutex_lock(&add_lock);
	fake_hurry(false);
	sysfs_remove_link(&root->kobj, "device");
	/* A driver's remove() still has its firmware node and supplies. USB has neither. */
	if (!bus->each_function)
		device_release_driver(dev);
	fake_withdraw(dev);
	bus->remove(dev);
	fake_reclaim_irqs();
	fake_reclaim_regions();
	WRITE_ONCE(device, NULL);
	WRITE_ONCE(bus, NULL);
	mutex_unlock(&add_lock);
	return 0;
}

static const struct file_operations fake_operations = {
	.open = fake_open,
	.release = fake_release,
	.unlocked_ioctl = fake_ioctl,
};

static struct miscdevice fake_node = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "syz-device",
	.fops = &fake_operations,
	.mode = 0666,
};

static int __init fake_init(void)
{
	static u64 dma_mask = ~0ull;
	int error, i;

	root = root_device_register("syz_diff");
	if (IS_ERR(root))
		return PTR_ERR(root);
	root->dma_mask = &dma_mask;
	root->coherent_dma_mask = dma_mask;
	error = fake_mmio_init() ?: fake_irq_init() ?: fake_supplies_init();
	if (error)
		return error;
	for (i = 0; i < FAKE_BUSES; i++) {
		if (buses[i] && buses[i]->init && buses[i]->init(root))
			buses[i] = NULL;
	}
	return misc_register(&fake_node);
}
late_initcall(fake_init);
