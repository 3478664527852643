// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* A platform device, with as many register regions and interrupts as a driver is likely to ask for. */
#include <linux/dma-mapping.h>
#include <linux/platform_device.h>
#include <linux/regmap.h>

#include "fake.h"

#define REGMAP_ADDRESSES (1ull << 41)

static struct device *parent;
static const char *region_names[FAKE_REGIONS];

static int platform_init(struct device *root)
{
	parent = root;
	return 0;
}

static struct device *platform_add(const struct fake_spec *spec)
{
	struct resource resources[FAKE_REGIONS + FAKE_IRQS];
	struct platform_device *device;
	int i;

	for (i = 0; i < FAKE_REGIONS; i++)
		resources[i] = fake_region(i);
	for (i = 0; i < FAKE_IRQS; i++)
		resources[FAKE_REGIONS + i] = (struct resource)DEFINE_RES_IRQ(fake_irq(i));
	memset(region_names, 0, sizeof(region_names));
	device = platform_device_register_full(&(struct platform_device_info){
		.parent = parent,
		.name = spec->name[0] ? spec->name : "fake",
		.id = 0,
		.res = resources,
		.num_res = ARRAY_SIZE(resources),
		.dma_mask = DMA_BIT_MASK(32),
	});
	return IS_ERR(device) ? ERR_CAST(device) : &device->dev;
}

static void platform_remove(struct device *dev)
{
	platform_device_unregister(to_platform_device(dev));
}

const struct fake_bus fake_platform = {.init = platform_init, .add = platform_add, .remove = platform_remove};

/* Each new name gets the next region, from the last one down. */
WRAP(struct resource *, platform_get_resource_byname, struct platform_device *device, unsigned int type, const char *name)
{
	int i;

	for (i = FAKE_REGIONS - 1; fake_is(&device->dev) && type == IORESOURCE_MEM && i >= 0; i--) {
		if (!region_names[i] || region_names[i] == name) {
			region_names[i] = name;
			return &device->resource[i];
		}
	}
	return __real_platform_get_resource_byname(device, type, name);
}

WRAP(void __iomem *, devm_platform_ioremap_resource_byname, struct platform_device *device, const char *name)
{
	return devm_ioremap_resource(&device->dev, __wrap_platform_get_resource_byname(device, IORESOURCE_MEM, name));
}

#ifdef CONFIG_REGMAP
static int read_register(void *unused, unsigned int number, unsigned int *value)
{
	*value = fake_read(REGMAP_ADDRESSES + number);
	return fake_transfer_fails() ? -EIO : 0;
}

static int write_register(void *unused, unsigned int number, unsigned int value)
{
	fake_write(REGMAP_ADDRESSES + number, value);
	return fake_transfer_fails() ? -EIO : 0;
}

/* The registers of a parent chip or a system controller. */
static struct regmap *shared_registers(void)
{
	static const struct regmap_config config = {
		.name = "fake",
		.reg_bits = 32,
		.val_bits = 32,
		.reg_read = read_register,
		.reg_write = write_register,
		.fast_io = true,
	};
	static struct regmap *map;

	if (IS_ERR_OR_NULL(map))
		map = regmap_init(parent, NULL, NULL, &config);
	return map;
}

WRAP(struct regmap *, dev_get_regmap, struct device *dev, const char *name)
{
	struct regmap *map = dev == parent ? shared_registers() : __real_dev_get_regmap(dev, name);

	return IS_ERR(map) ? NULL : map;
}

#ifdef CONFIG_MFD_SYSCON
#define WRAP_SYSCON(name)                                                                  \
	WRAP(struct regmap *, name, void *first, void *second)                             \
	{                                                                                  \
		return fake_present() ? shared_registers() : __real_##name(first, second); \
	}

WRAP_SYSCON(syscon_node_to_regmap)
WRAP_SYSCON(device_node_to_regmap)
WRAP_SYSCON(syscon_regmap_lookup_by_phandle)
WRAP_SYSCON(syscon_regmap_lookup_by_compatible)
#endif
#endif
