// The command that readies the guest and reports its features.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Does its work once. After that it only repeats the answer.
const char *setup_guest(const uint8_t *payload, size_t length);

bool setup_done(void);
