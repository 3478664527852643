// A FUSE server that keeps a small tree of files, and answers as a program's settings say.
#pragma once

// Mounts the tree on `directory`, answers INIT and returns the connection. With `serve`, the program
// enters the mount, and another process answers all later requests until the program ends.
long syz_fuse_mount(long directory, long flags, long options, long settings, long serve);

// Answers the pending requests on the program's own thread, where their coverage is collected.
long syz_fuse_answer(long fd, long settings);
