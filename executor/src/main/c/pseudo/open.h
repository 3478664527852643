// Opening files whose names depend on numbers.
#pragma once

// Opens a path in which each '#' stands for a digit of `id`. If the first argument is 0xb or 0xc,
// opens the block or character device whose major and minor numbers follow.
long syz_open_dev(long pattern, long id, long flags);

// Opens a file in /proc of this process (0), this thread (-1), another thread or a child.
long syz_open_procfs(long pid, long file);

// Unlocks and opens the other side of a pseudo-terminal.
long syz_open_pts(long master, long flags);
