#include "runtime/formats.h"

#include <stdio.h>

#include "runtime/memory.h"

uint64_t big_endian(size_t size, uint64_t value)
{
	return __builtin_bswap64(value) >> (64 - 8 * size);
}

void store_bits(uint64_t address, size_t size, bool swapped, int offset, int width, uint64_t value)
{
	uint64_t unit, mask = ~0ull >> (64 - width) << offset;
	if (!load(address, size, &unit))
		return;
	unit = swapped ? big_endian(size, unit) : unit;
	unit = (unit & ~mask) | (value << offset & mask);
	store(address, size, swapped ? big_endian(size, unit) : unit);
}

void store_digits(uint64_t address, int base, uint64_t value)
{
	char digits[24];
	const char *format = base == 8 ? "%023lo" : base == 10 ? "%020lu" : "0x%016lx";
	store_bytes(address, digits, snprintf(digits, sizeof(digits), format, value));
}

static uint64_t add_words(const uint8_t *bytes, size_t size)
{
	uint64_t sum = 0;
	for (size_t i = 0; i < size; i++)
		sum += bytes[i] << (i % 2 * 8);
	return sum;
}

uint64_t checksum_add(uint64_t sum, uint64_t address, size_t size)
{
	volatile uint64_t total = sum;
	GUARDED(total += add_words((const uint8_t *)address, size));
	return total;
}

void store_checksum(uint64_t address, uint64_t sum)
{
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	store(address, 2, ~sum);
}
