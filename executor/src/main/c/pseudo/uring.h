// The user's half of io_uring, which is done through shared memory and not through calls.
#pragma once

// Makes a ring and maps it. Stores the three addresses that the other calls take.
long syz_io_uring_setup(long entries, long params, long saved_out, long ring_out, long requests_out);

long syz_io_uring_submit(long saved, long ring, long requests, long request);

// Takes one completion. Returns its result if it is a descriptor, and otherwise -1.
long syz_io_uring_complete(long saved, long ring);

// Overwrites the word of the ring whose offset is found at `field` in struct io_uring_params.
long syz_io_uring_modify_offsets(long saved, long ring, long field, long value);
