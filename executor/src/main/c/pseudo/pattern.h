// Opens a file of the guest by a pattern, since the host cannot list the guest's files.
#pragma once

// Stands in for an openat whose path has the type glob. The text is patterns joined by colons, of
// which the first with a match counts. One that starts with '-' excludes its matches. `**` stands
// for any number of directories. A last "#NUMBER" chooses among the matches; with none, it is the
// first in alphabetical order.
long syz_open_glob(long directory, long text, long flags, long mode);
