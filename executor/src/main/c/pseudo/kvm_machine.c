#include "pseudo/kvm_machine.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

#include "pseudo/kvm_commands.h"
#include "pseudo/kvm_guest.h"
#include "pseudo/kvm_svm.h"
#include "runtime/system.h"

#define MACHINE_MEMORY (1024 * GUEST_PAGE)
#define MACHINE_MAGIC 0x6b766d21
#define MACHINE_CPUS 4

// Each CPU has its code, its stack and the area for its nested guests.
#define FIRST_CPU_AREA 0x100000
#define CPU_CODE_SIZE 0x10000
#define CPU_STACK_SIZE 0x4000
#define CPU_AREA_SIZE (CPU_CODE_SIZE + CPU_STACK_SIZE + NESTED_AREA_SIZE)

// It takes the last page of the program's memory, which the guest does not get.
struct kvm_machine {
	uint32_t magic;
	int vm;
	atomic_uint cpus;
};

#define MACHINE_RECORD (MACHINE_MEMORY - GUEST_PAGE)

struct command_list {
	uint64_t unused;
	const uint8_t *bytes;
	uint64_t size;
};

long syz_kvm_setup_syzos_vm(long vm, long memory)
{
	uint8_t *bytes = (uint8_t *)memory;
	if (!guest_add_memory(vm, 0, 0, bytes, MACHINE_RECORD))
		return -1;
	guest_write_tables(bytes, GUEST_LONG_MODE);
	commands_write_handlers(bytes);
	// Every nested guest starts as a copy of this one, which only halts.
	struct kvm_sregs system = {0};
	struct kvm_regs general;
	guest_enter_mode(GUEST_LONG_MODE, &system, &general);
	general.rip = GUEST_HANDLER;
	svm_write_control_block(bytes + GUEST_VMCB, &system, &general);
	*(struct kvm_machine *)(bytes + MACHINE_RECORD) = (struct kvm_machine){MACHINE_MAGIC, vm, 0};
	return memory;
}

static bool start_cpu(int cpu, uint8_t *memory, uint32_t area, struct command_list commands)
{
	uint32_t stack_top = area + CPU_CODE_SIZE + CPU_STACK_SIZE;
	struct guest_code code = {memory, area, area + CPU_CODE_SIZE};
	commands_compile(&code, commands.bytes, commands.size, guest_offer_features(cpu) ? stack_top : 0);
	if (code.at > code.end) {
		errno = E2BIG;
		return false;
	}
	struct kvm_sregs system;
	struct kvm_regs general;
	if (ioctl(cpu, KVM_GET_SREGS, &system) != 0)
		return false;
	guest_enter_mode(GUEST_LONG_MODE, &system, &general);
	general.rip = area;
	general.rsp = stack_top;
	// With the kernel's own interrupt controller, all CPUs but the first would wait to be started.
	ioctl(cpu, KVM_SET_MP_STATE, &(struct kvm_mp_state){KVM_MP_STATE_RUNNABLE});
	return ioctl(cpu, KVM_SET_SREGS, &system) == 0 && ioctl(cpu, KVM_SET_REGS, &general) == 0;
}

long syz_kvm_add_vcpu(long memory, long text)
{
	struct kvm_machine *machine = (void *)(memory + MACHINE_RECORD);
	struct command_list commands = *(const struct command_list *)text;
	unsigned index = machine->magic == MACHINE_MAGIC ? machine->cpus++ : MACHINE_CPUS;
	if (index >= MACHINE_CPUS) {
		errno = EINVAL;
		return -1;
	}
	int cpu = ioctl(machine->vm, KVM_CREATE_VCPU, (unsigned long)index);
	if (cpu < 0 || start_cpu(cpu, (uint8_t *)memory, FIRST_CPU_AREA + index * CPU_AREA_SIZE, commands))
		return cpu;
	close_quietly(cpu);
	return -1;
}

static long expect_of_exit(bool met)
{
	errno = EDOM;
	return met ? 0 : -1;
}

long syz_kvm_assert_syzos_uexit(long cpu, long run, long value)
{
	(void)cpu;
	const struct kvm_run *last = (const void *)run;
	return expect_of_exit(last->exit_reason == KVM_EXIT_MMIO && last->mmio.phys_addr == GUEST_REPORT_ADDRESS &&
			      memcmp(last->mmio.data, &value, sizeof(value)) == 0);
}

long syz_kvm_assert_syzos_kvm_exit(long run, long reason)
{
	return expect_of_exit(((const struct kvm_run *)run)->exit_reason == reason);
}
