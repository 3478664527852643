// A control group of the program's own.
#pragma once

// Moves the program into a group that is removed after it, and returns the group's directory.
long syz_join_cgroup(void);
