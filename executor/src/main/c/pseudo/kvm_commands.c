#include "pseudo/kvm_commands.h"

#include <string.h>

#include "pseudo/kvm_guest.h"
#include "pseudo/kvm_svm.h"

// The descriptions fix these numbers. 340, which writes to a VMCS of Intel's, is left out.
enum guest_command_kind {
	DO_REPORT = 0,
	DO_CODE = 10,
	DO_CPUID = 100,
	DO_WRITE_MSR,
	DO_READ_MSR,
	DO_WRITE_CR,
	DO_WRITE_DR,
	DO_IN,
	DO_OUT,
	DO_SET_HANDLER = 200,
	DO_ENABLE_NESTING = 300,
	DO_CREATE_NESTED,
	DO_LOAD_CODE,
	DO_LAUNCH,
	DO_RESUME,
	DO_LOAD_COMMANDS = 310,
	DO_CHANGE_VMCB = 380,
	DO_INVLPGA,
	DO_STGI,
	DO_CLGI,
	DO_INJECT_EVENT,
	DO_SET_INTERCEPT,
	DO_VMLOAD,
	DO_VMSAVE,
};

#define COMMAND_HEADER_SIZE 16
#define MAX_COMMAND_NESTING 3
#define REPORT_END -1
#define REPORT_INTERRUPT -2

// Handler 0 halts, 1 returns, and 2 reports first.
#define HANDLER_AT(kind) (GUEST_HANDLER + 0x40 * (kind))
#define HANDLER_KINDS 3

struct guest_command {
	uint64_t kind;
	// The start of the payload, filled up with zeros.
	uint64_t args[5];
	const uint8_t *payload;
	size_t size;
};

static void compile_list(struct guest_code *code, const uint8_t *commands, size_t size, uint32_t nested_area,
			 int depth);

void commands_write_handlers(uint8_t *memory)
{
	struct guest_code code = {memory, HANDLER_AT(1), HANDLER_AT(HANDLER_KINDS)};
	CODE_TEXT(&code, "\x48\xcf"); // iretq
	code.at = HANDLER_AT(2);
	CODE_TEXT(&code, "\x50\x52"); // push rax; push rdx
	code_store(&code, GUEST_REPORT_ADDRESS, REPORT_INTERRUPT);
	CODE_TEXT(&code, "\x5a\x58\x48\xcf"); // pop rdx; pop rax; iretq
}

// The opcode is that for one byte; the next one moves two or four.
static void compile_port_access(struct guest_code *code, uint8_t opcode, const uint64_t *args)
{
	code_set(code, GUEST_RDX, args[0]);
	code_set(code, GUEST_RAX, args[2]);
	if (args[1] == 2)
		CODE_TEXT(code, "\x66");
	code_bytes(code, &(uint8_t){opcode + (args[1] != 1)}, 1);
}

static void compile_register_write(struct guest_code *code, uint8_t opcode, const uint64_t *args)
{
	code_set(code, GUEST_RAX, args[1]);
	code_bytes(code, (const uint8_t[]){args[0] & 8 ? 0x44 : 0x40, 0x0f, opcode, 0xc0 | (args[0] & 7) << 3}, 4);
}

static void compile_plain(struct guest_code *code, const struct guest_command *command)
{
	const uint64_t *args = command->args;
	switch (command->kind) {
	case DO_REPORT:
		code_store(code, GUEST_REPORT_ADDRESS, args[0]);
		break;
	case DO_CODE: {
		// The program's code ends in ret, so it is called.
		CODE_TEXT(code, "\xe8\x05\0\0\0");
		uint32_t start = code_begin_skip(code);
		code_bytes(code, command->payload, command->size);
		code_end_skip(code, start);
		break;
	}
	case DO_CPUID:
		code_set(code, GUEST_RAX, (uint32_t)args[0]);
		code_set(code, GUEST_RCX, args[0] >> 32);
		CODE_TEXT(code, "\x0f\xa2");
		break;
	case DO_WRITE_MSR:
		code_write_msr(code, args[0], args[1]);
		break;
	case DO_READ_MSR:
		code_set(code, GUEST_RCX, args[0]);
		CODE_TEXT(code, "\x0f\x32");
		break;
	case DO_WRITE_CR:
		compile_register_write(code, 0x22, args);
		break;
	case DO_WRITE_DR:
		compile_register_write(code, 0x23, args);
		break;
	case DO_IN:
		compile_port_access(code, 0xec, args);
		break;
	case DO_OUT:
		compile_port_access(code, 0xee, args);
		break;
	case DO_SET_HANDLER:
		code_change_bits(code, GUEST_IDT + 16 * (uint8_t)args[0], 0xffff, HANDLER_AT(args[1] % HANDLER_KINDS), 0);
		break;
	}
}

// A nested guest's code lies within its hypervisor's, which jumps over it.
static void compile_load(struct guest_code *code, const struct guest_command *command, uint64_t block,
			 uint32_t nested_area, int depth)
{
	size_t header = command->kind == DO_LOAD_CODE ? 8 : 16;
	if (command->size < header)
		return;
	uint32_t start = code_begin_skip(code);
	if (command->kind == DO_LOAD_CODE)
		code_bytes(code, command->payload + header, command->size - header);
	else if (depth < MAX_COMMAND_NESTING)
		compile_list(code, command->payload + header, command->size - header, nested_area, depth + 1);
	CODE_TEXT(code, GUEST_HALT);
	code_end_skip(code, start);
	code_store(code, block + VMCB_RIP, start);
}

static void compile_creation(struct guest_code *code, uint64_t block)
{
	code_set(code, GUEST_RSI, GUEST_VMCB);
	code_set(code, GUEST_RDI, block);
	code_set(code, GUEST_RCX, GUEST_PAGE / 8);
	CODE_TEXT(code, "\xfc\xf3\x48\xa5"); // cld; rep movsq
	code_store(code, block + VMCB_RSP, block + 2 * GUEST_PAGE);
}

// Of the flags, 1 makes the event valid and 2 its error code.
static uint64_t event_of(uint64_t vector, uint64_t type, uint64_t error, uint64_t flags)
{
	return (vector & 0xff) | (type & 7) << 8 | (flags & 2) << 10 | (flags & 1) << 31 | error << 32;
}

static void compile_nested(struct guest_code *code, const struct guest_command *command, uint32_t nested_area,
			   int depth)
{
	const uint64_t *args = command->args;
	uint64_t block = nested_area + (1 + 2 * (args[0] % NESTED_GUESTS)) * GUEST_PAGE;
	uint64_t field = block + args[1] % (GUEST_PAGE - 7);
	switch (command->kind) {
	case DO_ENABLE_NESTING:
		svm_code_enable(code, nested_area);
		break;
	case DO_CREATE_NESTED:
		compile_creation(code, block);
		break;
	case DO_LOAD_CODE:
	case DO_LOAD_COMMANDS:
		compile_load(code, command, block, nested_area, depth);
		break;
	case DO_RESUME:
		svm_code_skip_halt(code, block);
		svm_code_run(code, block);
		break;
	case DO_LAUNCH:
		svm_code_run(code, block);
		break;
	case DO_CHANGE_VMCB:
		code_change_bits(code, field, args[3], args[2], args[4]);
		break;
	case DO_SET_INTERCEPT:
		code_change_bits(code, field, (uint32_t)args[2], args[3] ? (uint32_t)args[2] : 0, 0);
		break;
	case DO_INJECT_EVENT:
		code_store(code, block + VMCB_EVENT, event_of(args[1], args[2], args[3], args[4]));
		break;
	case DO_INVLPGA:
		code_set(code, GUEST_RAX, args[0]);
		code_set(code, GUEST_RCX, args[1]);
		CODE_TEXT(code, "\x0f\x01\xdf");
		break;
	case DO_STGI:
		CODE_TEXT(code, "\x0f\x01\xdc");
		break;
	case DO_CLGI:
		CODE_TEXT(code, "\x0f\x01\xdd");
		break;
	case DO_VMLOAD:
	case DO_VMSAVE:
		code_set(code, GUEST_RAX, block);
		code_bytes(code, command->kind == DO_VMLOAD ? "\x0f\x01\xda" : "\x0f\x01\xdb", 3);
		break;
	}
}

static void compile_list(struct guest_code *code, const uint8_t *commands, size_t size, uint32_t nested_area,
			 int depth)
{
	while (size >= COMMAND_HEADER_SIZE && code->at <= code->end) {
		const uint64_t *header = (const void *)commands;
		size_t length = header[1];
		if (length < COMMAND_HEADER_SIZE || length > size)
			return;
		struct guest_command command = {
			.kind = header[0],
			.payload = commands + COMMAND_HEADER_SIZE,
			.size = length - COMMAND_HEADER_SIZE,
		};
		memcpy(command.args, command.payload,
		       command.size < sizeof(command.args) ? command.size : sizeof(command.args));
		if (command.kind < DO_ENABLE_NESTING)
			compile_plain(code, &command);
		else if (nested_area)
			compile_nested(code, &command, nested_area, depth);
		commands += length;
		size -= length;
	}
}

void commands_compile(struct guest_code *code, const uint8_t *commands, size_t size, uint32_t nested_area)
{
	compile_list(code, commands, size, nested_area, 0);
	code_store(code, GUEST_REPORT_ADDRESS, REPORT_END);
	CODE_TEXT(code, GUEST_HALT);
}
