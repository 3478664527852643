// The pseudo-call that sends netlink requests and reads the kernel's answers.
#pragma once

#include <stddef.h>

// If set, it is shown each message that answers the requests of this thread.
extern __thread void (*netlink_reply_observer)(const void *message, size_t size);

// Sends the messages one by one, or together if they are an nfnetlink batch, and reads dumps to
// their end. A refused message is sent again without the attribute that the extended ack points
// at, or with the one that it misses. Returns the number of such repairs, or fails with the errno
// of the first message that stayed refused.
long syz_netlink_send(long fd, long messages, long size);
