// Prepares a KVM guest's CPU to run a program's machine code.
#pragma once

// `memory` is 24 pages, which become the guest's first. Only the first of `texts` is used.
long syz_kvm_setup_cpu(long vm, long cpu, long memory, long texts, long text_count, long flags,
		       long options, long option_count);
