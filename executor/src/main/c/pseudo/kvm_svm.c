#include "pseudo/kvm_svm.h"

#include <string.h>

#include "pseudo/kvm_guest.h"
#include "runtime/system.h"

#define SVM_EFER_MSR 0xc0000080
#define SVM_HOST_SAVE_MSR 0xc0010117
#define SVM_EFER_BIT 0x1000

#define VMCB_SEGMENTS 0x400
#define VMCB_CPL 0x4cb

struct vmcb_segment {
	uint16_t selector, attributes;
	uint32_t limit;
	uint64_t base;
};

static struct vmcb_segment saved_segment(struct kvm_segment from)
{
	uint16_t attributes = from.type | from.s << 4 | from.dpl << 5 | from.present << 7 | from.l << 9 |
			      from.db << 10 | from.g << 11;
	return (struct vmcb_segment){from.selector, attributes, from.limit, from.base};
}

static struct vmcb_segment saved_table(struct kvm_dtable table)
{
	return (struct vmcb_segment){.limit = table.limit, .base = table.base};
}

void svm_write_control_block(uint8_t *block, const struct kvm_sregs *system, const struct kvm_regs *general)
{
	const struct vmcb_segment segments[] = {
		saved_segment(system->es), saved_segment(system->cs), saved_segment(system->ss),
		saved_segment(system->ds), saved_segment(system->fs), saved_segment(system->gs),
		saved_table(system->gdt),  saved_segment(system->ldt), saved_table(system->idt),
		saved_segment(system->tr),
	};
	const uint64_t fields[][2] = {
		{0x008, (1ull << 24 | 1ull << 31) << 32}, // intercept hlt and shutdown
		{0x010, 3}, // intercept vmrun, which is compulsory, and vmmcall
		{0x058, 1}, // the address space's id
		{0x4d0, system->efer | SVM_EFER_BIT},
		{0x548, system->cr4},
		{0x550, system->cr3},
		{0x558, system->cr0},
		{0x560, 0x400}, // dr7, dr6 and the PAT, as after a reset
		{0x568, 0xffff0ff0},
		{0x668, 0x0007040600070406},
		{0x570, general->rflags},
		{VMCB_RIP, general->rip},
		{VMCB_RSP, general->rsp},
	};
	memset(block, 0, GUEST_PAGE);
	memcpy(block + VMCB_SEGMENTS, segments, sizeof(segments));
	block[VMCB_CPL] = system->ss.dpl;
	for (size_t i = 0; i < COUNT(fields); i++)
		*(uint64_t *)(block + fields[i][0]) = fields[i][1];
}

void svm_code_enable(struct guest_code *code, uint64_t host_save)
{
	code_set(code, GUEST_RCX, SVM_EFER_MSR);
	CODE_TEXT(code, "\x0f\x32\x0d"); // rdmsr; or eax, ...
	code_number(code, SVM_EFER_BIT);
	CODE_TEXT(code, "\x0f\x30"); // wrmsr
	code_write_msr(code, SVM_HOST_SAVE_MSR, host_save);
}

void svm_code_run(struct guest_code *code, uint64_t block)
{
	code_set(code, GUEST_RAX, block);
	CODE_TEXT(code, "\x0f\x01\xd8");
}

void svm_code_skip_halt(struct guest_code *code, uint64_t block)
{
	code_set(code, GUEST_RAX, block + VMCB_EXIT_CODE);
	code_set(code, GUEST_RDX, block + VMCB_RIP);
	CODE_TEXT(code, "\x83\x38\x78\x75\x03\x48\xff\x02"); // cmp [rax], EXIT_HLT; jne over; inc [rdx]
}
