// A KVM guest that is a hypervisor itself, by AMD's SVM.
#pragma once

#include <linux/kvm.h>
#include <stdint.h>

#include "pseudo/kvm_code.h"

// Offsets in the control block.
enum { VMCB_EXIT_CODE = 0x70, VMCB_EVENT = 0xa8, VMCB_RIP = 0x578, VMCB_RSP = 0x5d8 };

// Fills a page with the control block of a nested guest that has these registers. That guest sees
// its hypervisor's memory, and exits when it halts, shuts down or makes a hypercall.
void svm_write_control_block(uint8_t *block, const struct kvm_sregs *system, const struct kvm_regs *general);

// Code that turns SVM on, with a page for the hypervisor's saved state.
void svm_code_enable(struct guest_code *code, uint64_t host_save);

// Code that runs a nested guest until its next exit.
void svm_code_run(struct guest_code *code, uint64_t block);

// Code that moves a nested guest past the hlt at which it has exited, if it has.
void svm_code_skip_halt(struct guest_code *code, uint64_t block);
