// Removing what a program left in its working directory.
#pragma once

#include <stdbool.h>

// Both return false if something stays, such as a mount point or an immutable file.
bool empty_directory(const char *path);
bool remove_directory(const char *path);
