// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* An I2C controller with one chip. The bytes that were written last say which register is read. */
#include <linux/i2c.h>
#include <linux/jhash.h>

#include "fake.h"

#define CHIP_ADDRESS 0x48
#define MAX_REGISTER_BYTES 2

static int transfer(struct i2c_adapter *adapter, struct i2c_msg *messages, int count)
{
	static u32 selected;
	struct i2c_msg *message;

	if (fake_transfer_fails())
		return -EIO;
	for (message = messages; message < messages + count; message++) {
		if (!(message->flags & I2C_M_RD)) {
			selected = jhash(message->buf, min_t(u16, message->len, MAX_REGISTER_BYTES), message->addr);
		} else if (message->flags & I2C_M_RECV_LEN) {
			message->buf[0] = clamp_t(u8, fake_read(selected), 1, I2C_SMBUS_BLOCK_MAX);
			fake_fill(selected, message->buf + 1, message->buf[0]);
			message->len += message->buf[0];
		} else {
			fake_fill(selected, message->buf, message->len);
		}
	}
	return count;
}

static u32 functionality(struct i2c_adapter *adapter)
{
	return I2C_FUNC_I2C | I2C_FUNC_NOSTART | I2C_FUNC_PROTOCOL_MANGLING |
	       ((I2C_FUNC_SMBUS_EMUL | I2C_FUNC_SMBUS_READ_BLOCK_DATA) & ~I2C_FUNC_SMBUS_PEC);
}

static const struct i2c_algorithm algorithm = {.master_xfer = transfer, .functionality = functionality};
static struct i2c_adapter adapter = {.name = "syz_diff", .algo = &algorithm};

static int i2c_init(struct device *root)
{
	adapter.dev.parent = root;
	return i2c_add_adapter(&adapter);
}

static struct device *i2c_add(const struct fake_spec *spec)
{
	struct i2c_board_info info = {.addr = CHIP_ADDRESS, .irq = fake_irq(0)};
	struct i2c_client *client;

	strscpy(info.type, spec->name, sizeof(info.type));
	client = i2c_new_client_device(&adapter, &info);
	return IS_ERR(client) ? ERR_CAST(client) : &client->dev;
}

static int unregister_client(struct device *dev, void *unused)
{
	i2c_unregister_device(i2c_verify_client(dev));
	return 0;
}

/* The driver may have left clients for the chip's other addresses. */
static void i2c_remove(struct device *dev)
{
	device_for_each_child_reverse(&adapter.dev, NULL, unregister_client);
}

const struct fake_bus fake_i2c = {.init = i2c_init, .add = i2c_add, .remove = i2c_remove};
