// A KVM guest in long mode, each of whose CPUs runs a list of commands.
#pragma once

// `memory` is 1024 pages. Returns the machine for the next call.
long syz_kvm_setup_syzos_vm(long vm, long memory);

// Returns the new CPU's file descriptor.
long syz_kvm_add_vcpu(long machine, long text);

// These fail with EDOM unless the last KVM_RUN ended as expected: with the guest's report of this
// value, or for this reason.
long syz_kvm_assert_syzos_uexit(long cpu, long run, long value);
long syz_kvm_assert_syzos_kvm_exit(long run, long reason);
