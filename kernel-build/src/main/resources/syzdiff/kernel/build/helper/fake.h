// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/*
 * Fake devices, so that a driver runs without its hardware. syz-diff adds this directory to both
 * kernels of a review. Whatever can run on the calling task does, since only there does KCOV see
 * it and fail-nth reach it. There is one device at a time.
 */
#ifndef SYZ_DIFF_FAKE_H
#define SYZ_DIFF_FAKE_H

#include <linux/device.h>
#include <linux/ioport.h>
#include <linux/sizes.h>
#include <linux/types.h>
#include <linux/version.h>

#if defined(CONFIG_LD_IS_LLD) && (defined(CONFIG_X86_KERNEL_IBT) || defined(CONFIG_LTO_CLANG))
#error "this kernel is linked twice, and LLD would then wrap the wrappers' own calls"
#endif

/*
 * Defines a function that the linker puts in the place of another (ld --wrap). Calls from within
 * the other's own file stay as they are.
 */
#define WRAP(type, name, ...)            \
	type __real_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__)

/* The commands of /dev/syz-device and their arguments. The descriptions repeat them. */
enum { FAKE_ADD = 0xfa00, FAKE_BIND, FAKE_UNBIND, FAKE_ANSWER, FAKE_EVENT, FAKE_SUSPEND, FAKE_OPEN, FAKE_NETWORK, FAKE_HURRY };
enum { FAKE_USB, FAKE_I2C, FAKE_SPI, FAKE_PLATFORM, FAKE_PCI, FAKE_EMULATED, FAKE_BUSES };
enum { REST_ZEROS, REST_ONES, REST_NOISE, REST_ECHO };

struct fake_buffer {
	const void __user *start;
	u64 size;
};

struct fake_add {
	u32 bus, exact_endpoints;
	const char __user *driver, *child_driver, *name, *compatible;
	struct fake_buffer identity, hid_report;
};

struct fake_answers {
	struct fake_buffer values;
	u32 rest;
	u32 max_length;
};

struct fake_event {
	struct fake_answers answers;
	struct fake_buffer packet;
	s32 status;
	u32 repeat;
};

struct fake_open {
	const char __user *subsystem;
	u32 index, flags;
};

struct fake_bytes {
	size_t size;
	u8 data[SZ_4K] __aligned(8);
};

/* The kernel's copy of struct fake_add. */
struct fake_spec {
	char driver[64], child_driver[64], name[64], compatible[128];
	struct fake_bytes identity, hid_report;
	bool exact_endpoints;
};

struct fake_bus {
	int (*init)(struct device *root);
	struct device *(*add)(const struct fake_spec *spec);
	void (*remove)(struct device *dev);
	/* If these are absent, the device itself is bound and its driver's PM callbacks are called. */
	int (*each_function)(struct device *dev, int (*action)(struct device *));
	int (*suspend_and_resume)(struct device *dev);
	/* Completes the transfers that wait. Without a packet, the answers fill them. Never sleeps. */
	void (*complete)(const struct fake_bytes *packet, int status);
};

extern const struct fake_bus fake_usb, fake_i2c, fake_spi, fake_platform, fake_pci, fake_emulated;

/* device.c */
bool fake_present(void);
bool fake_is(const struct device *dev);
void fake_progress(void);
int fake_copy(void *to, size_t room, const struct fake_buffer *from);

/* answers.c */
int fake_set_answers(const struct fake_answers *answers);
u64 fake_read(u64 address);
void fake_write(u64 address, u64 value);
void fake_fill(u64 address, void *buffer, size_t size);
size_t fake_length(size_t wanted);
bool fake_transfer_fails(void);
bool fake_may_progress(void);
void fake_count_progress(void);

/* mmio.c */
#define FAKE_REGIONS 6
#define FAKE_REGION_SIZE SZ_4M
/* QEMU has nothing at these ports, so inb() reads all ones. */
#define FAKE_FIRST_PORT 0xe000
#define FAKE_PORTS_PER_REGION 0x100
extern struct resource fake_window;
int fake_mmio_init(void);
void fake_reclaim_regions(void);
struct resource fake_region(int index);

/* irq.c */
#define FAKE_IRQS 4
int fake_irq_init(void);
void fake_reclaim_irqs(void);
int fake_irq(int index);
void fake_raise_irqs(bool may_sleep);

/* sleep.c */
void fake_hurry(bool on);
void fake_let_work_run(void);

/* supplies.c */
int fake_supplies_init(void);
void fake_supply(struct device *dev, const struct fake_spec *spec);
void fake_withdraw(struct device *dev);

/* nodes.c */
struct device *fake_find(struct device *top, bool (*wanted)(struct device *, const char *), const char *name, int index);
long fake_open_node(struct device *dev, const struct fake_open *request);
long fake_start_network(struct device *dev);

#endif
