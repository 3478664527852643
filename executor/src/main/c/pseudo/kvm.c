#include "pseudo/kvm.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "pseudo/kvm_code.h"
#include "pseudo/kvm_guest.h"
#include "pseudo/kvm_svm.h"

enum {
	SETUP_PAGING = 1,
	SETUP_PAE = 2,
	SETUP_PROTECTED = 4,
	SETUP_USER = 8,
	SETUP_VIRTUAL_8086 = 16,
	SETUP_SMM = 32,
	SETUP_NESTED = 64,
};

enum {
	OPTION_CR0,
	OPTION_CR4,
	OPTION_EFER,
	OPTION_FLAGS,
	OPTION_KERNEL_CODE_TYPE,
	OPTION_USER_CODE_TYPE,
	OPTION_KERNEL_DATA_TYPE,
	OPTION_USER_DATA_TYPE,
};

#define REAL_MODE_TEXT 8
#define MAX_CPU_OPTIONS 8

// A CPU enters SMM 0x8000 bytes above this. So with the guest's memory here again, it is at the text.
#define SMM_BASE 0x30000
#define SMM_SIZE 0x10000

// SMM has an address space of its own, which the upper half of a slot's number selects.
#define SMM_SLOT 0x10000

#define HYPERVISOR_TEXT (GUEST_HANDLER + 0x100)

struct guest_text {
	uint64_t kind;
	const void *bytes;
	uint64_t size;
};

struct cpu_option {
	uint64_t kind, value;
};

static struct guest_mode mode_for(uint64_t kind, long flags)
{
	bool real = kind == REAL_MODE_TEXT, wide = kind == 64;
	struct guest_mode mode = {.bits = wide ? 64 : kind == 32 ? 32 : 16};
	mode.virtual_8086 = real && (flags & SETUP_VIRTUAL_8086);
	mode.protected = !real || mode.virtual_8086 || (flags & SETUP_PROTECTED);
	mode.paging = wide || (mode.protected && (flags & SETUP_PAGING));
	mode.pae = wide || (flags & SETUP_PAE);
	mode.user = mode.protected && (flags & SETUP_USER);
	return mode;
}

// An option flips a register's bits, but not those that make the mode: PE, PG, PAE, LME and LMA.
static void apply_option(struct cpu_option option, struct kvm_sregs *system, struct kvm_regs *general)
{
	bool user = system->ss.dpl == 3;
	if (option.kind == OPTION_CR0)
		system->cr0 ^= option.value & ~0x80000001ull;
	else if (option.kind == OPTION_CR4)
		system->cr4 ^= option.value & ~0x20ull;
	else if (option.kind == OPTION_EFER)
		system->efer ^= option.value & ~0x500ull;
	else if (option.kind == OPTION_FLAGS)
		general->rflags ^= option.value;
	else if (option.kind == (user ? OPTION_USER_CODE_TYPE : OPTION_KERNEL_CODE_TYPE))
		system->cs.type = option.value & 15;
	else if (option.kind == (user ? OPTION_USER_DATA_TYPE : OPTION_KERNEL_DATA_TYPE))
		system->ds.type = system->es.type = system->ss.type = option.value & 15;
}

static void load_text(uint8_t *memory, const struct guest_text *text, bool smm)
{
	struct guest_code code = {memory, GUEST_TEXT, GUEST_TEXT + 2 * GUEST_PAGE};
	code_bytes(&code, text->bytes, text->size < GUEST_PAGE ? text->size : GUEST_PAGE);
	if (smm)
		CODE_TEXT(&code, "\x0f\xaa"); // rsm
	CODE_TEXT(&code, GUEST_HALT);
}

// The registers become the nested guest's, and the CPU gets those of a hypervisor that runs it.
static void nest(uint8_t *memory, struct kvm_sregs *system, struct kvm_regs *general)
{
	svm_write_control_block(memory + GUEST_VMCB, system, general);
	struct guest_code code = {memory, HYPERVISOR_TEXT, GUEST_HANDLER + GUEST_PAGE};
	svm_code_enable(&code, GUEST_HOST_SAVE);
	svm_code_run(&code, GUEST_VMCB);
	CODE_TEXT(&code, GUEST_HALT);
	guest_enter_mode(GUEST_LONG_MODE, system, general);
	general->rip = HYPERVISOR_TEXT;
}

long syz_kvm_setup_cpu(long vm, long cpu, long memory, long texts, long text_count, long flags,
		       long options, long option_count)
{
	const struct guest_text *text = (const void *)texts;
	uint8_t *bytes = (uint8_t *)memory;
	struct kvm_sregs system;
	struct kvm_regs general;
	if (text_count < 1) {
		errno = EINVAL;
		return -1;
	}
	if (ioctl(cpu, KVM_GET_SREGS, &system) != 0 || !guest_add_memory(vm, 0, 0, bytes, GUEST_LAYOUT_SIZE))
		return -1;
	bool has_svm = guest_offer_features(cpu), smm = flags & SETUP_SMM;
	struct guest_mode mode = mode_for(text->kind, flags);
	guest_write_tables(bytes, mode);
	load_text(bytes, text, smm);
	guest_enter_mode(mode, &system, &general);
	for (long i = 0; options && i < option_count && i < MAX_CPU_OPTIONS; i++)
		apply_option(((const struct cpu_option *)options)[i], &system, &general);
	if ((flags & SETUP_NESTED) && has_svm)
		nest(bytes, &system, &general);
	if (ioctl(cpu, KVM_SET_SREGS, &system) != 0 || ioctl(cpu, KVM_SET_REGS, &general) != 0)
		return -1;
	if (!smm)
		return 0;
	return guest_add_memory(vm, SMM_SLOT, SMM_BASE, bytes, SMM_SIZE) ? ioctl(cpu, KVM_SMI, 0) : -1;
}
