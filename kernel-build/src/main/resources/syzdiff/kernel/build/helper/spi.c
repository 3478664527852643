// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* An SPI controller with one chip. The bytes that were sent last say which register is read. */
#include <linux/jhash.h>
#include <linux/spi/spi.h>

#include "fake.h"

#define SPEED_HZ 1000000
#define MAX_REGISTER_BYTES 2

static struct spi_controller *controller;

static int transfer_one(struct spi_controller *unused, struct spi_device *chip, struct spi_transfer *transfer)
{
	static u32 selected;

	if (fake_transfer_fails())
		return -EIO;
	if (transfer->tx_buf)
		selected = jhash(transfer->tx_buf, min_t(u32, transfer->len, MAX_REGISTER_BYTES), 0);
	if (transfer->rx_buf)
		fake_fill(selected, transfer->rx_buf, transfer->len);
	return 0;
}

static int spi_init(struct device *root)
{
	controller = __spi_alloc_controller(root, 0, false);
	if (!controller)
		return -ENOMEM;
	controller->mode_bits = SPI_MODE_USER_MASK;
	controller->transfer_one = transfer_one;
	return spi_register_controller(controller);
}

static struct device *spi_add(const struct fake_spec *spec)
{
	struct spi_board_info info = {.max_speed_hz = SPEED_HZ, .irq = fake_irq(0)};
	struct spi_device *chip;

	strscpy(info.modalias, spec->name, sizeof(info.modalias));
	chip = spi_new_device(controller, &info);
	return chip ? &chip->dev : NULL;
}

static void spi_remove(struct device *dev)
{
	spi_unregister_device(to_spi_device(dev));
}

const struct fake_bus fake_spi = {.init = spi_init, .add = spi_add, .remove = spi_remove};
