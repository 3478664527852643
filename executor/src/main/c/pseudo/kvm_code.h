// Writing 64-bit machine code into a KVM guest's memory.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Code that does not fit before `end` is dropped, and `at` then lies beyond it.
struct guest_code {
	uint8_t *memory;
	uint32_t at, end;
};

enum guest_register { GUEST_RAX, GUEST_RCX, GUEST_RDX, GUEST_RSI = 6, GUEST_RDI };

void code_bytes(struct guest_code *code, const void *bytes, size_t size);
#define CODE_TEXT(code, literal) code_bytes(code, literal, sizeof(literal) - 1)

void code_number(struct guest_code *code, uint32_t number);
void code_set(struct guest_code *code, enum guest_register target, uint64_t value);
void code_write_msr(struct guest_code *code, uint32_t msr, uint64_t value);

// These use rax and rdx.
void code_store(struct guest_code *code, uint64_t address, uint64_t value);
void code_change_bits(struct guest_code *code, uint64_t address, uint64_t clear, uint64_t set, uint64_t flip);

// A jump over what is written between these two. The first returns the address after the jump.
uint32_t code_begin_skip(struct guest_code *code);
void code_end_skip(struct guest_code *code, uint32_t start);
