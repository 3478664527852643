#include "pseudo/kvm_guest.h"

#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>

#include "runtime/system.h"

enum { CR0_PROTECTED = 1, CR0_FPU = 0x30, CR4_LARGE_PAGES = 0x10, CR4_PAE = 0x20, CR4_SSE = 0x200 };
#define CR0_PAGING 0x80000000u
#define EFER_LONG_MODE 0x500
#define EFER_SYSCALL 1
#define FLAGS_FIXED 2
#define FLAGS_VIRTUAL_8086 0x20000

// Present, writable and open to ring 3.
#define ENTRY_OPEN 0x7
#define ENTRY_LARGE 0x80

enum { SELECTOR_CODE = 0x08, SELECTOR_DATA = 0x10, SELECTOR_USER = 0x10, SELECTOR_TSS = 0x28 };
enum { SEGMENT_DATA = 3, SEGMENT_CODE = 11, SEGMENT_TSS = 9, SEGMENT_BUSY_TSS = 11 };
#define TSS_LIMIT 103
#define GUEST_VECTORS 256
#define MAX_CPUID_LEAVES 256

bool guest_add_memory(int vm, uint32_t slot, uint64_t address, void *memory, uint64_t size)
{
	struct kvm_userspace_memory_region region = {slot, 0, address, size, (uintptr_t)memory};
	return ioctl(vm, KVM_SET_USER_MEMORY_REGION, &region) == 0;
}

// Rings 0 and 3 each have a code and a data segment, both flat.
static struct kvm_segment flat_segment(bool code, int bits, bool user)
{
	return (struct kvm_segment){
		.selector = (code ? SELECTOR_CODE : SELECTOR_DATA) + (user ? SELECTOR_USER | 3 : 0),
		.limit = UINT32_MAX,
		.type = code ? SEGMENT_CODE : SEGMENT_DATA,
		.present = 1,
		.dpl = user ? 3 : 0,
		.db = code ? bits == 32 : bits != 16,
		.s = 1,
		.l = code && bits == 64,
		.g = 1,
	};
}

// Intel demands a busy TSS. AMD does not care, but QEMU's emulation of it aborts on one.
static struct kvm_segment task_segment(void)
{
	uint8_t type = __builtin_cpu_is("amd") ? SEGMENT_TSS : SEGMENT_BUSY_TSS;
	return (struct kvm_segment){GUEST_TSS, TSS_LIMIT, SELECTOR_TSS, .type = type, .present = 1};
}

static void write_descriptor(uint8_t *memory, struct kvm_segment segment)
{
	uint64_t limit = segment.g ? segment.limit >> 12 : segment.limit;
	uint64_t access = segment.type | segment.s << 4 | segment.dpl << 5 | segment.present << 7;
	uint64_t flags = segment.l << 1 | segment.db << 2 | segment.g << 3;
	((uint64_t *)(memory + GUEST_GDT))[segment.selector >> 3] =
		(limit & 0xffff) | segment.base << 16 | access << 40 | (limit >> 16) << 48 | flags << 52;
}

static void write_segments(uint8_t *memory, int bits)
{
	for (int user = 0; user < 2; user++) {
		write_descriptor(memory, flat_segment(true, bits, user));
		write_descriptor(memory, flat_segment(false, bits, user));
	}
	write_descriptor(memory, task_segment());
	uint32_t *task = (uint32_t *)(memory + GUEST_TSS);
	task[1] = GUEST_KERNEL_STACK;
	task[2] = bits == 64 ? 0 : SELECTOR_DATA;
}

static void write_vectors(uint8_t *memory, int bits)
{
	// An interrupt gate that ring 3 may use too.
	const uint64_t gate = GUEST_HANDLER | SELECTOR_CODE << 16 | 0xeeull << 40;
	for (int vector = 0; vector < GUEST_VECTORS; vector++) {
		((uint32_t *)memory)[vector] = GUEST_HANDLER;
		((uint64_t *)(memory + GUEST_IDT))[bits == 64 ? 2 * vector : vector] = gate;
	}
	memcpy(memory + GUEST_HANDLER, GUEST_HALT, sizeof(GUEST_HALT));
}

static void write_page_tables(uint8_t *memory)
{
	*(uint64_t *)(memory + GUEST_PML4) = GUEST_PDPT | ENTRY_OPEN;
	for (uint64_t i = 0; i < 4; i++) {
		uint64_t directory = GUEST_DIRECTORIES + i * GUEST_PAGE;
		((uint64_t *)(memory + GUEST_PDPT))[i] = directory | ENTRY_OPEN;
		// Here the bits of permission are reserved.
		((uint64_t *)(memory + GUEST_PAE_PDPT))[i] = directory | 1;
	}
	for (uint64_t i = 0; i < 2048; i++)
		((uint64_t *)(memory + GUEST_DIRECTORIES))[i] = i << 21 | ENTRY_LARGE | ENTRY_OPEN;
	for (uint32_t i = 0; i < 1024; i++)
		((uint32_t *)(memory + GUEST_LEGACY_DIRECTORY))[i] = i << 22 | ENTRY_LARGE | ENTRY_OPEN;
}

void guest_write_tables(uint8_t *memory, struct guest_mode mode)
{
	memset(memory + GUEST_GDT, 0, GUEST_KERNEL_STACK - GUEST_PAGE - GUEST_GDT);
	write_segments(memory, mode.bits);
	write_vectors(memory, mode.bits);
	write_page_tables(memory);
}

static struct kvm_segment real_segment(bool code, bool virtual_8086)
{
	return (struct kvm_segment){
		.limit = 0xffff,
		.type = code && !virtual_8086 ? SEGMENT_CODE : SEGMENT_DATA,
		.present = 1,
		.dpl = virtual_8086 ? 3 : 0,
		.s = 1,
	};
}

void guest_enter_mode(struct guest_mode mode, struct kvm_sregs *system, struct kvm_regs *general)
{
	bool real = !mode.protected || mode.virtual_8086;
	system->cs = real ? real_segment(true, mode.virtual_8086) : flat_segment(true, mode.bits, mode.user);
	system->ds = real ? real_segment(false, mode.virtual_8086) : flat_segment(false, mode.bits, mode.user);
	system->es = system->fs = system->gs = system->ss = system->ds;
	system->tr = task_segment();
	system->gdt = (struct kvm_dtable){.base = GUEST_GDT, .limit = SELECTOR_TSS + 15};
	system->idt = (struct kvm_dtable){.base = mode.protected ? GUEST_IDT : 0, .limit = GUEST_PAGE - 1};
	system->cr0 = CR0_FPU | (mode.protected ? CR0_PROTECTED : 0) | (mode.paging ? CR0_PAGING : 0);
	system->cr3 = mode.bits == 64 ? GUEST_PML4 : mode.pae ? GUEST_PAE_PDPT : GUEST_LEGACY_DIRECTORY;
	system->cr4 = CR4_SSE | (mode.pae ? CR4_PAE : CR4_LARGE_PAGES);
	system->efer = EFER_SYSCALL | (mode.bits == 64 ? EFER_LONG_MODE : 0);
	*general = (struct kvm_regs){
		.rip = GUEST_TEXT,
		.rsp = GUEST_STACK,
		.rflags = FLAGS_FIXED | (mode.virtual_8086 ? FLAGS_VIRTUAL_8086 : 0),
	};
}

bool guest_offer_features(int cpu)
{
	struct {
		struct kvm_cpuid2 header;
		struct kvm_cpuid_entry2 leaves[MAX_CPUID_LEAVES];
	} cpuid;
	cpuid.header = (struct kvm_cpuid2){.nent = MAX_CPUID_LEAVES};
	int kvm = open("/dev/kvm", O_RDWR);
	bool offered = ioctl(kvm, KVM_GET_SUPPORTED_CPUID, &cpuid) == 0 && ioctl(cpu, KVM_SET_CPUID2, &cpuid) == 0;
	close_quietly(kvm);
	for (uint32_t i = 0; offered && i < cpuid.header.nent; i++) {
		if (cpuid.leaves[i].function == 0x80000001)
			return cpuid.leaves[i].ecx & 4;
	}
	return false;
}
