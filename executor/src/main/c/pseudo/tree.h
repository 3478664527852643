// Reading all that a file system has.
#pragma once

// Lists the working directory and those below it, and reads each entry's attributes, extended
// attributes and contents. Returns how many entries it saw.
long syz_read_tree(void);
