// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* What a board gives a device: a firmware node with properties, clocks, regulators, resets, GPIOs and firmware. */
#include <linux/clk.h>
#include <linux/clk-provider.h>
#include <linux/clkdev.h>
#include <linux/gpio/consumer.h>
#include <linux/gpio/driver.h>
#include <linux/gpio/machine.h>
#include <linux/io.h>
#include <linux/kernel_read_file.h>
#include <linux/of.h>
#include <linux/property.h>
#include <linux/regulator/machine.h>
#include <linux/stringhash.h>
#include <linux/vmalloc.h>

#include "fake.h"

#define CLOCK_HZ 24000000
#define MICROVOLTS 3300000
#define GPIO_LINES 32
#define GPIO_ADDRESSES (1ull << 40)
#define FIRMWARE_ADDRESS (1ull << 43)
#define FIRMWARE_SIZE SZ_1K

static u64 platform_data[SZ_256];

/* The answers 0 and all ones stand for a property that is absent. */
static int read_property(const char *name, u32 *values, size_t count)
{
	u32 value = fake_read(hashlen_string(NULL, name));

	if (value == 0 || value == ~0u)
		return -EINVAL;
	memset32(values, value, count);
	return 0;
}

WRAP(int, device_property_read_u32_array, struct device *dev, const char *name, u32 *values, size_t count)
{
	if (fake_is(dev) && values)
		return read_property(name, values, count);
	return __real_device_property_read_u32_array(dev, name, values, count);
}

#ifdef CONFIG_OF
static struct property compatible = {.name = "compatible"};
static struct device_node node = {.name = "fake", .full_name = "fake", .properties = &compatible};

WRAP(int, of_property_read_variable_u32_array, const struct device_node *of, const char *name, u32 *values, size_t least,
     size_t most)
{
	if (of == &node)
		return read_property(name, values, least) ?: least;
	return __real_of_property_read_variable_u32_array(of, name, values, least, most);
}

#define WRAP_OF_IRQ(name)                                                        \
	WRAP(int, name, struct device_node *of, int index)                       \
	{                                                                        \
		return of == &node ? fake_irq(index) : __real_##name(of, index); \
	}

WRAP_OF_IRQ(of_irq_get)
WRAP_OF_IRQ(irq_of_parse_and_map)

WRAP(int, of_irq_get_byname, struct device_node *of, const char *name)
{
	return of == &node ? fake_irq(hashlen_hash(hashlen_string(NULL, name))) : __real_of_irq_get_byname(of, name);
}

WRAP(void __iomem *, of_iomap, struct device_node *of, int index)
{
	if (of != &node)
		return __real_of_iomap(of, index);
	return index < FAKE_REGIONS ? ioremap(fake_window.start + index * FAKE_REGION_SIZE, FAKE_REGION_SIZE) : NULL;
}
#endif

#ifdef CONFIG_COMMON_CLK
WRAP(struct clk *, clk_get, struct device *dev, const char *name)
{
	return fake_is(dev) ? clk_get_sys("syz_diff", NULL) : __real_clk_get(dev, name);
}
#endif

#ifdef CONFIG_REGULATOR
/* Each supply is the dummy regulator, which has no voltage. */
WRAP(int, regulator_get_voltage, struct regulator *regulator)
{
	int microvolts = __real_regulator_get_voltage(regulator);

	return microvolts <= 0 && fake_present() ? MICROVOLTS : microvolts;
}
#endif

#ifdef CONFIG_RESET_CONTROLLER
/* NULL is a reset line that does nothing. The other arguments differ between versions. */
#define WRAP_RESET(name)                                                               \
	WRAP(void *, name, struct device *dev, long a, long b, long c, long d, long e) \
	{                                                                              \
		return fake_is(dev) ? NULL : __real_##name(dev, a, b, c, d, e);        \
	}

WRAP_RESET(__devm_reset_control_get)
WRAP_RESET(devm_reset_control_array_get)
WRAP_RESET(__device_reset)
#endif

#ifdef CONFIG_GPIOLIB
static int get_line(struct gpio_chip *chip, unsigned int line)
{
	return fake_read(GPIO_ADDRESSES + line) & 1;
}

static int drive_line(struct gpio_chip *chip, unsigned int line, int value)
{
	fake_write(GPIO_ADDRESSES + line, value);
	return 0;
}

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 17, 0)
static void set_line(struct gpio_chip *chip, unsigned int line, int value)
{
	drive_line(chip, line, value);
}
#else
#define set_line drive_line
#endif

static int release_line(struct gpio_chip *chip, unsigned int line)
{
	return 0;
}

static int irq_of_line(struct gpio_chip *chip, unsigned int line)
{
	return fake_irq(line + 1);
}

static struct gpio_chip gpios = {
	.label = "syz_diff",
	.base = -1,
	.ngpio = GPIO_LINES,
	.get = get_line,
	.set = set_line,
	.direction_input = release_line,
	.direction_output = drive_line,
	.to_irq = irq_of_line,
};

static struct gpiod_lookup_table lookup = {.dev_id = "", .table = {GPIO_LOOKUP("syz_diff", 0, NULL, 0), {}}};

/* The one entry fits any name, and moves on to a free line each time. */
WRAP(struct gpio_desc *, gpiod_get_index, struct device *dev, const char *name, unsigned int index, enum gpiod_flags flags)
{
	if (fake_is(dev) && index < FAKE_IRQS) {
		lookup.dev_id = dev_name(dev);
		lookup.table[0].idx = index;
		lookup.table[0].chip_hwnum = (lookup.table[0].chip_hwnum + 1) % GPIO_LINES;
	}
	return __real_gpiod_get_index(dev, name, index, flags);
}
#endif

/* The answer 0 stands for firmware that is absent. */
WRAP(ssize_t, kernel_read_file_from_path_initns, const char *path, loff_t offset, void **buffer, size_t room, size_t *size,
     enum kernel_read_file_id purpose)
{
	u64 value = fake_present() && purpose == READING_FIRMWARE && !*buffer && !offset ? fake_read(FIRMWARE_ADDRESS) : 0;

	if (!value)
		return __real_kernel_read_file_from_path_initns(path, offset, buffer, room, size, purpose);
	*buffer = vmalloc(FIRMWARE_SIZE);
	if (!*buffer)
		return -ENOMEM;
	memset64(*buffer, value, FIRMWARE_SIZE / sizeof(value));
	if (size)
		*size = FIRMWARE_SIZE;
	return FIRMWARE_SIZE;
}

int __init fake_supplies_init(void)
{
#ifdef CONFIG_OF
	of_node_init(&node);
	/* Drivers that put it too often must not free it. */
	if (IS_ENABLED(CONFIG_OF_DYNAMIC))
		for (int i = 0; i < SZ_1M; i++)
			of_node_get(&node);
#endif
#ifdef CONFIG_COMMON_CLK
	clk_register_clkdev(clk_register_fixed_rate(NULL, "syz_diff", NULL, 0, CLOCK_HZ), NULL, "syz_diff");
#endif
	regulator_has_full_constraints();
#ifdef CONFIG_GPIOLIB
	gpiod_add_lookup_table(&lookup);
	return gpiochip_add_data(&gpios, NULL);
#endif
	return 0;
}

void fake_supply(struct device *dev, const struct fake_spec *spec)
{
	/* Of a device that is known by name, the identity says whether it has platform data, all zeros. */
	if (spec->name[0] && spec->identity.data[0])
		dev->platform_data = memset(platform_data, 0, sizeof(platform_data));
#ifdef CONFIG_OF
	if (spec->compatible[0] && !dev_fwnode(dev)) {
		compatible.value = (void *)spec->compatible;
		compatible.length = strlen(spec->compatible) + 1;
		device_set_node(dev, &node.fwnode);
	}
#endif
}

void fake_withdraw(struct device *dev)
{
	if (dev->platform_data == platform_data)
		dev->platform_data = NULL;
#ifdef CONFIG_OF
	if (dev->of_node == &node)
		device_set_node(dev, NULL);
#endif
#ifdef CONFIG_GPIOLIB
	lookup.dev_id = "";
	lookup.table[0].chip_hwnum = 0;
#endif
}
