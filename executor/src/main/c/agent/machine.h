// The guest as a whole: its file systems, and what programs must not touch.
#pragma once

// Does the work of an init, and returns the open port to the runner.
int machine_boot(void);

// Puts the agent in a mount namespace of its own. Returns NULL, or why it cannot.
const char *machine_isolate(void);

// Hides the console and the link, and freezes the settings that crash reports depend on.
void machine_protect(void);
