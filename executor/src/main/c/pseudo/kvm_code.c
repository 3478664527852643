#include "pseudo/kvm_code.h"

#include <string.h>

void code_bytes(struct guest_code *code, const void *bytes, size_t size)
{
	if (code->at > code->end || size > code->end - code->at) {
		code->at = code->end + 1;
		return;
	}
	memcpy(code->memory + code->at, bytes, size);
	code->at += size;
}

void code_number(struct guest_code *code, uint32_t number)
{
	code_bytes(code, &number, sizeof(number));
}

void code_set(struct guest_code *code, enum guest_register target, uint64_t value)
{
	code_bytes(code, (const uint8_t[]){0x48, 0xb8 + target}, 2);
	code_bytes(code, &value, sizeof(value));
}

void code_write_msr(struct guest_code *code, uint32_t msr, uint64_t value)
{
	code_set(code, GUEST_RCX, msr);
	code_set(code, GUEST_RAX, (uint32_t)value);
	code_set(code, GUEST_RDX, value >> 32);
	CODE_TEXT(code, "\x0f\x30");
}

void code_store(struct guest_code *code, uint64_t address, uint64_t value)
{
	code_set(code, GUEST_RDX, address);
	code_set(code, GUEST_RAX, value);
	CODE_TEXT(code, "\x48\x89\x02"); // mov [rdx], rax
}

void code_change_bits(struct guest_code *code, uint64_t address, uint64_t clear, uint64_t set, uint64_t flip)
{
	code_set(code, GUEST_RDX, address);
	code_set(code, GUEST_RAX, ~clear);
	CODE_TEXT(code, "\x48\x21\x02"); // and [rdx], rax
	code_set(code, GUEST_RAX, set);
	CODE_TEXT(code, "\x48\x09\x02"); // or [rdx], rax
	code_set(code, GUEST_RAX, flip);
	CODE_TEXT(code, "\x48\x31\x02"); // xor [rdx], rax
}

uint32_t code_begin_skip(struct guest_code *code)
{
	CODE_TEXT(code, "\xe9\0\0\0\0");
	return code->at;
}

void code_end_skip(struct guest_code *code, uint32_t start)
{
	uint32_t distance = code->at - start;
	if (code->at <= code->end)
		memcpy(code->memory + start - sizeof(distance), &distance, sizeof(distance));
}
