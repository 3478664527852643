// Pseudo-calls that only move values around.
#pragma once

long syz_create_resource(long value);
long syz_memcpy_off(long to, long to_offset, long from, long from_offset, long size);

// Sets the calling thread's rights for a memory protection key.
long syz_pkey_set(long key, long rights);
