// Compiles a list of guest commands, which syzkaller's descriptions call SYZOS, into machine code.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "pseudo/kvm_code.h"

// No memory is here, so a write makes KVM_RUN return with the value.
#define GUEST_REPORT_ADDRESS 0x40000000

// What one CPU needs beside its code: a page of saved state, then each nested guest's control
// block and stack.
#define NESTED_GUESTS 4
#define NESTED_AREA_SIZE ((1 + 2 * NESTED_GUESTS) * 0x1000)

// Writes the interrupt handlers among which commands choose.
void commands_write_handlers(uint8_t *memory);

// The code ends by reporting -1. With no `nested_area`, the commands for nested guests are left out.
void commands_compile(struct guest_code *code, const uint8_t *commands, size_t size, uint32_t nested_area);
