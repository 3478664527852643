// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* A PCI device with any id, in a domain of its own; or one that QEMU emulates. */
#include <linux/pci.h>
#include <asm/pci.h>

#include "fake.h"

#define DOMAIN 0xfa
#define POWER_CAPABILITY 0xb0
#define EXPRESS_CAPABILITY 0xc0
#define CONFIG_ADDRESSES (1ull << 42)

struct identity {
	u16 vendor, device, subsystem_vendor, subsystem_device;
	u32 class;
	u8 revision, port_bars;
};

static struct pci_bus *root_bus;
static struct pci_dev *function;
static u8 config[PCI_CFG_SPACE_SIZE] __aligned(4);
static bool plugged;

#define config_at(type, offset) (*(type *)(config + (offset)))

static int read_config(struct pci_bus *bus, unsigned int devfn, int where, int size, u32 *value)
{
	*value = 0;
	if (devfn || !plugged)
		*value = ~0;
	else if (function && where >= PCI_STD_HEADER_SIZEOF && where < POWER_CAPABILITY)
		fake_fill(CONFIG_ADDRESSES + where, value, size);
	else if (where + size <= sizeof(config))
		memcpy(value, config + where, size);
	return PCIBIOS_SUCCESSFUL;
}

static int write_config(struct pci_bus *bus, unsigned int devfn, int where, int size, u32 value)
{
	if (where == PCI_COMMAND || where == POWER_CAPABILITY + PCI_PM_CTRL)
		config_at(u16, where) = value;
	fake_write(CONFIG_ADDRESSES + where, value);
	return PCIBIOS_SUCCESSFUL;
}

static int pci_init(struct device *root)
{
	static struct pci_ops operations = {.read = read_config, .write = write_config};
	static struct pci_sysdata system = {.domain = DOMAIN, .node = NUMA_NO_NODE};
	static struct resource numbers = {.flags = IORESOURCE_BUS};
	LIST_HEAD(resources);

	pci_add_resource(&resources, &numbers);
	root_bus = pci_create_root_bus(root, 0, &operations, &system, &resources);
	return root_bus ? 0 : -ENOMEM;
}

static void describe(const struct identity *identity)
{
	memset(config, 0, sizeof(config));
	config_at(u16, PCI_VENDOR_ID) = identity->vendor;
	config_at(u16, PCI_DEVICE_ID) = identity->device;
	config_at(u16, PCI_STATUS) = PCI_STATUS_CAP_LIST;
	config_at(u32, PCI_CLASS_REVISION) = identity->class << 8 | identity->revision;
	config_at(u16, PCI_SUBSYSTEM_VENDOR_ID) = identity->subsystem_vendor;
	config_at(u16, PCI_SUBSYSTEM_ID) = identity->subsystem_device;
	config_at(u8, PCI_CAPABILITY_LIST) = POWER_CAPABILITY;
	config_at(u32, POWER_CAPABILITY) = 3 << 16 | EXPRESS_CAPABILITY << 8 | PCI_CAP_ID_PM;
	config_at(u32, EXPRESS_CAPABILITY) = (PCI_EXP_TYPE_RC_END << 4 | 2) << 16 | PCI_CAP_ID_EXP;
}

static void give_resources(struct pci_dev *device, u8 port_bars)
{
	int bar;

	for (bar = 0; bar < PCI_STD_NUM_BARS; bar++) {
		bool ports = port_bars & BIT(bar);

		device->resource[bar] = fake_region(bar);
		if (ports)
			device->resource[bar] = (struct resource)DEFINE_RES_IO(FAKE_FIRST_PORT + bar * FAKE_PORTS_PER_REGION,
									       FAKE_PORTS_PER_REGION);
		device->resource[bar].name = "syz_diff";
		device->resource[bar].parent = ports ? &ioport_resource : &fake_window;
	}
	device->irq = fake_irq(0);
}

/* pci_bus_add_device() lets drivers match, and in older kernels attaches one at once. */
WRAP(int, device_attach, struct device *dev)
{
	return dev->parent == (root_bus ? root_bus->bridge : NULL) && plugged && !function ? 0 : __real_device_attach(dev);
}

static struct device *pci_add(const struct fake_spec *spec)
{
	const struct identity *identity = (const void *)spec->identity.data;
	struct pci_dev *device;

	describe(identity);
	pci_lock_rescan_remove();
	plugged = true;
	device = pci_scan_single_device(root_bus, 0);
	if (device) {
		give_resources(device, identity->port_bars);
		pci_bus_add_device(device);
	}
	plugged = device;
	function = device;
	pci_unlock_rescan_remove();
	return device ? &device->dev : NULL;
}

static void pci_remove(struct device *dev)
{
	function = NULL;
	pci_stop_and_remove_bus_device_locked(to_pci_dev(dev));
	plugged = false;
}

const struct fake_bus fake_pci = {.init = pci_init, .add = pci_add, .remove = pci_remove};

#if defined(CONFIG_ACPI) && defined(CONFIG_FAULT_INJECTION)
/* Finding a device's interrupt makes thousands of allocations, and ACPI survives few failures. */
#define WRAP_WITHOUT_FAULTS(name)                    \
	WRAP(int, name, struct pci_dev *device)      \
	{                                            \
		u32 nth = current->fail_nth;         \
		int result;                          \
                                                     \
		current->fail_nth = 0;               \
		result = __real_##name(device);      \
		current->fail_nth = nth;             \
		return result;                       \
	}

WRAP_WITHOUT_FAULTS(acpi_pci_irq_enable)
WRAP_WITHOUT_FAULTS(acpi_pci_irq_disable)
#endif

/* Its driver took it at boot. From now on it is bound only while a program wants it so. */
static struct device *emulated_add(const struct fake_spec *spec)
{
	const struct identity *identity = (const void *)spec->identity.data;
	struct pci_dev *device = pci_get_device(identity->vendor, identity->device, NULL);
	struct pci_bus *host = pci_find_bus(0, 0);

	/* A model that QEMU cannot save is plugged in after the boot, and nothing tells the kernel. */
	if (!device && host) {
		pci_lock_rescan_remove();
		pci_rescan_bus(host);
		pci_unlock_rescan_remove();
		device = pci_get_device(identity->vendor, identity->device, NULL);
	}
	if (!device)
		return NULL;
	device_release_driver(&device->dev);
	return &device->dev;
}

const struct fake_bus fake_emulated = {.add = emulated_add, .remove = put_device};
