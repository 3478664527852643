// The data area, where a program's pointers point.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DATA_AREA 0x200000000000ul
#define DATA_AREA_SIZE (16ul << 20)

extern __thread void **memory_recovery;

// Runs a statement, and abandons it if it touches memory that the program has unmapped.
#define GUARDED(...)                                   \
	do {                                           \
		void *recovery[5];                     \
		void **outer = memory_recovery;        \
		if (__builtin_setjmp(recovery) == 0) { \
			memory_recovery = recovery;    \
			__asm__ volatile("" ::: "memory"); \
			__VA_ARGS__;                   \
			__asm__ volatile("" ::: "memory"); \
		}                                      \
		memory_recovery = outer;               \
	} while (0)

// Maps the area, and installs the signal handler behind GUARDED.
bool memory_set_up(void);

// Replaces whatever is mapped in the area with zeroed pages.
bool memory_map_area(void);

// These skip memory that is not mapped. Integers have 1, 2, 4 or 8 bytes.
void clear_pages(uint64_t address, size_t size);
void store_bytes(uint64_t address, const void *bytes, size_t size);
void store(uint64_t address, size_t size, uint64_t value);
bool load_bytes(uint64_t address, size_t size, void *bytes);
bool load(uint64_t address, size_t size, uint64_t *value);
