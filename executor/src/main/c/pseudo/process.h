// Children that only sleep for a moment and exit. They never share the program's memory.
#pragma once

long syz_clone(long flags, long stack, long stack_size, long parent_tid, long child_tid, long tls);
long syz_clone3(long arguments, long size);

// pidfd_open, except that it does not hand out process 1.
long syz_pidfd_open(long pid, long flags);
