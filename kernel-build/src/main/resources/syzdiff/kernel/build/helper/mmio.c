// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* Registers. ioremap() of a fake region gives unmapped addresses, and each fault there is an access. */
#include <linux/io.h>
#include <linux/vmalloc.h>
#include <asm/insn.h>
#include <asm/ptrace.h>
#include <asm/trapnr.h>

#include "fake.h"

#define WINDOW_SIZE (FAKE_REGIONS * FAKE_REGION_SIZE)

struct resource fake_window = {.name = "syz_diff", .flags = IORESOURCE_MEM};
static struct resource ports = DEFINE_RES_IO_NAMED(FAKE_FIRST_PORT, FAKE_REGIONS * FAKE_PORTS_PER_REGION, "syz_diff");
static unsigned long base;

/* With no mapping left, an access oopses as it would on hardware. */
static atomic_t mappings[FAKE_REGIONS];

int __init fake_mmio_init(void)
{
	struct vm_struct *area = get_vm_area(WINDOW_SIZE, VM_IOREMAP);

	if (!area || allocate_resource(&iomem_resource, &fake_window, WINDOW_SIZE, SZ_4G * 8, ~0ull, SZ_1G, NULL, NULL))
		return -ENOMEM;
	base = (unsigned long)area->addr;
	insert_resource(&ioport_resource, &ports);
	return 0;
}

/* What a driver forgot to release would make every later probe fail. */
void fake_reclaim_regions(void)
{
	release_child_resources(&fake_window);
	release_child_resources(&ports);
}

struct resource fake_region(int index)
{
	atomic_set(&mappings[index], 0);
	/* A driver that takes the address for a port must not hit the guest's own devices. */
	return (struct resource)DEFINE_RES_MEM(fake_window.start + index * FAKE_REGION_SIZE + FAKE_FIRST_PORT,
					       FAKE_REGION_SIZE / 2);
}

static void __iomem *map(resource_size_t address)
{
	unsigned long offset = address - fake_window.start;

	/* Another driver takes its ports for memory, or maps them for ioread32(). */
	if (fake_present() && address - FAKE_FIRST_PORT < FAKE_REGIONS * FAKE_PORTS_PER_REGION)
		offset = (address - FAKE_FIRST_PORT) / FAKE_PORTS_PER_REGION * FAKE_REGION_SIZE + address;
	if (!base || offset >= WINDOW_SIZE)
		return NULL;
	atomic_inc(&mappings[offset / FAKE_REGION_SIZE]);
	return (void __iomem *)(base + offset);
}

#define WRAP_IOREMAP(name)                                                      \
	WRAP(void __iomem *, name, resource_size_t address, unsigned long size) \
	{                                                                       \
		return map(address) ?: __real_##name(address, size);            \
	}

WRAP_IOREMAP(ioremap)
WRAP_IOREMAP(ioremap_uc)
WRAP_IOREMAP(ioremap_wc)
WRAP_IOREMAP(ioremap_wt)

WRAP(void __iomem *, ioport_map, unsigned long port, unsigned int count)
{
	return map(port) ?: __real_ioport_map(port, count);
}

static bool is_register(unsigned long address)
{
	return base && address - base < WINDOW_SIZE;
}

WRAP(void, iounmap, volatile void __iomem *address)
{
	if (is_register((unsigned long)address))
		atomic_dec(&mappings[((unsigned long)address - base) / FAKE_REGION_SIZE]);
	else
		__real_iounmap(address);
}

static unsigned long *cpu_register(struct pt_regs *regs, int number)
{
	unsigned long *const all[] = {
		&regs->ax, &regs->cx, &regs->dx,  &regs->bx,  &regs->sp,  &regs->bp,  &regs->si,  &regs->di,
		&regs->r8, &regs->r9, &regs->r10, &regs->r11, &regs->r12, &regs->r13, &regs->r14, &regs->r15,
	};

	return all[number];
}

/* The mov of readl(), writel() and their like. */
static void move(struct pt_regs *regs, const struct insn *insn, bool load, int size, unsigned long offset)
{
	int number = X86_MODRM_REG(insn->modrm.value) + (X86_REX_R(insn->rex_prefix.value) ? 8 : 0);
	bool high_byte = size == 1 && !insn->rex_prefix.nbytes && number >= 4;
	u8 *bytes = (u8 *)cpu_register(regs, high_byte ? number - 4 : number) + high_byte;
	u64 value = 0;

	if (!load) {
		memcpy(&value, bytes, size);
		fake_write(offset, value);
		return;
	}
	value = fake_read(offset);
	if (size == 4)
		memset(bytes, 0, 8);
	memcpy(bytes, &value, size);
}

/* The movs and stos of memcpy_fromio(), memcpy_toio() and memset_io(). */
static void move_string(struct pt_regs *regs, bool has_source, int size)
{
	bool repeated = *(u8 *)regs->ip == 0xf3 || *(u16 *)regs->ip == 0xf366;
	size_t bytes = size * (repeated ? regs->cx : 1);

	if (!is_register(regs->di))
		fake_fill(regs->si - base, (void *)regs->di, bytes);
	regs->di += bytes;
	if (has_source)
		regs->si += bytes;
	if (repeated)
		regs->cx = 0;
}

static bool emulate(struct pt_regs *regs, unsigned long offset)
{
	struct insn insn;
	int opcode, size;

	if (insn_decode_kernel(&insn, (void *)regs->ip))
		return false;
	opcode = insn.opcode.bytes[0];
	size = opcode & 1 ? insn.opnd_bytes : 1;
	if (opcode >= 0x88 && opcode <= 0x8b)
		move(regs, &insn, opcode >= 0x8a, size, offset);
	else if ((opcode | 1) == 0xa5 || (opcode | 1) == 0xab)
		move_string(regs, opcode <= 0xa5, size);
	else if ((opcode | 1) != 0xc7)
		return false;
	regs->ip += insn.length;
	return true;
}

WRAP(int, fixup_exception, struct pt_regs *regs, int trap, unsigned long code, unsigned long address)
{
	if (trap == X86_TRAP_PF && is_register(address) &&
	    atomic_read(&mappings[(address - base) / FAKE_REGION_SIZE]) > 0 && emulate(regs, address - base))
		return 1;
	return __real_fixup_exception(regs, trap, code, address);
}
