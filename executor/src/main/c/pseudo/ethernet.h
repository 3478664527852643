// The far side of the tap device.
#pragma once

// Delivers a frame to the kernel, in pieces if `fragments` is not NULL.
long syz_emit_ethernet(long size, long frame, long fragments);

// Takes the next TCP segment that the kernel has sent, and stores its sequence and acknowledgement
// numbers, each plus its increment.
long syz_extract_tcp_res(long numbers, long sequence_increment, long acknowledgement_increment);
