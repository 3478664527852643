// Numbers that are not stored as plain integers.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Swaps the low `size` bytes.
uint64_t big_endian(size_t size, uint64_t value);

// Sets `width` bits of an integer, `offset` bits from its least significant end.
void store_bits(uint64_t address, size_t size, bool swapped, int offset, int width, uint64_t value);

// Stores zero-padded digits with no terminator, in base 8, 10 or 16.
void store_digits(uint64_t address, int base, uint64_t value);

// An internet checksum is added up range by range, and then stored.
uint64_t checksum_add(uint64_t sum, uint64_t address, size_t size);
void store_checksum(uint64_t address, uint64_t sum);
