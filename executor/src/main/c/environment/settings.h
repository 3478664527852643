// Puts back the sysctls and sysfs files that a program opened for writing.
#pragma once

#include <stdbool.h>

#define SETTING_PATH_SIZE 256

// Makes the record of old values common to the caller and all its future children.
void settings_set_up(void);

// False for a file whose writing would take the guest or the agent down.
bool settings_allow(const char *path);

// Notes a file's value, if it is a setting.
void settings_remember(const char *path);

void settings_restore(void);
