// The rights and limits under which programs run.
#pragma once

#include <stdbool.h>

enum sandbox { SANDBOX_NONE, SANDBOX_SETUID, SANDBOX_NAMESPACE };

// Makes the caller root of a new user namespace. SANDBOX_NAMESPACE starts with this.
bool sandbox_create_user_namespace(void);

// Moves the caller to a new network namespace with its loopback device up.
bool sandbox_create_network(void);
void sandbox_raise_loopback(void);

// Gives the caller its own mounts, host name and IPC objects, as far as the EFFECT_ bits ask.
void sandbox_unshare(unsigned effects);

// Gives the caller key rings with nothing in them.
void sandbox_reset_keys(void);

// The last step: sets limits and gives rights up. The caller must have one thread.
bool sandbox_enter(enum sandbox sandbox);
