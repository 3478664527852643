// One step of a FUSE server.
#pragma once

// Reads a request into `buffer`, and answers with the one of `replies` that suits its opcode.
long syz_fuse_handle_req(long fd, long buffer, long size, long replies);
