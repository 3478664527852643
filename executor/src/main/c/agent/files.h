// Commands that read and write the guest's files, kmemleak's among them. A payload starts with a
// terminated path.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

const char *files_read(const uint8_t *payload, size_t length);
const char *files_set_tunable(const uint8_t *payload, size_t length);

// Creates or replaces a file that anyone may run. Sets errno on failure.
bool files_create(const char *path, const uint8_t *data, size_t size);

// Appends a file to the reply, up to about `limit` bytes. Sets errno on failure.
bool files_reply(const char *path, size_t limit);

// False if the kernel has no kmemleak.
bool files_set_up_leak_check(void);
const char *files_check_leaks(void);
