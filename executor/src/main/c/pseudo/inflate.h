// A zlib decoder (RFC 1950 and 1951), here so that reproducers need no library.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Writes the data to an empty file, with holes for long runs of zeros. Sets errno on failure.
// The checksum is not verified: a damaged image is as good a test as a sound one.
bool inflate_to_file(const uint8_t *zlib, size_t size, int fd);
