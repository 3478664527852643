// Small conveniences over system calls.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// A program's descriptors run from 3 to just below this. Ours lie above, out of its way.
#define FIRST_RESERVED_FD 200
#define TUN_FD 200
#define INITIAL_NETWORK_FD 201
#define NETWORK_CHANGES_FD 202
#define BREAKPOINT_FD 203
#define SWITCHES_FD 204
#define VHCI_FD 205
#define RADIOS_FD 255
#define FD_LIMIT 256

uint64_t now_micros(void);

// Sleeps while *word is `value`, for at most `micros` unless that is 0. May return early.
void futex_wait(atomic_uint *word, unsigned value, uint64_t micros);
void futex_wake(atomic_uint *word);

// Writes to an existing file, such as a sysctl. Sets errno on failure.
bool write_text(const char *path, const char *text);

// Reads the start of a file as a string, which is empty on failure.
bool read_text(int directory, const char *path, char *text, size_t size);

// Gives a descriptor a number among the reserved ones, and closes the old number.
bool reserve_fd(int fd, int number);

// Leaves errno as it was.
void close_quietly(int fd);

void close_program_fds(void);
