// The memory and registers of a KVM guest that is ready to run in some mode of x86.
#pragma once

#include <linux/kvm.h>
#include <stdbool.h>
#include <stdint.h>

// Guest addresses. Virtual ones are the same, up to 4 GiB. What 16-bit code needs is below 64 KiB.
enum guest_layout {
	GUEST_GDT = 0x1000,
	GUEST_TSS = 0x1800,
	GUEST_IDT = 0x2000,
	// Every interrupt and exception comes here, and halts.
	GUEST_HANDLER = 0x3000,
	GUEST_PML4 = 0x4000,
	GUEST_PDPT = 0x5000,
	GUEST_KERNEL_STACK = 0x7000,
	GUEST_STACK = 0x8000,
	GUEST_TEXT = 0x8000,
	GUEST_DIRECTORIES = 0x10000,
	GUEST_PAE_PDPT = 0x14000,
	GUEST_LEGACY_DIRECTORY = 0x15000,
	GUEST_VMCB = 0x16000,
	GUEST_HOST_SAVE = 0x17000,
	GUEST_LAYOUT_SIZE = 0x18000,
};

#define GUEST_PAGE 0x1000

// hlt, and a jump back to it.
#define GUEST_HALT "\xf4\xeb\xfd"

struct guest_mode {
	// The code's width: 16, 32 or 64, which implies all three of the next.
	int bits;
	bool protected, paging, pae;
	bool user, virtual_8086;
};

#define GUEST_LONG_MODE ((struct guest_mode){.bits = 64, .protected = true, .paging = true, .pae = true})

bool guest_add_memory(int vm, uint32_t slot, uint64_t address, void *memory, uint64_t size);

// Writes the descriptor tables and page tables into the first GUEST_LAYOUT_SIZE bytes.
void guest_write_tables(uint8_t *memory, struct guest_mode mode);

// Changes a new CPU's registers so that it runs at GUEST_TEXT.
void guest_enter_mode(struct guest_mode mode, struct kvm_sregs *system, struct kvm_regs *general);

// Gives the CPU all the features that KVM offers. Returns whether SVM is one of them.
bool guest_offer_features(int cpu);
