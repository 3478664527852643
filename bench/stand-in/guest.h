#pragma once

#include <stdbool.h>

// Forgets the session and the signal reported, as a restored guest does.
void guest_reset(void);

// Answers one frame. Returns false when the link has ended.
bool guest_serve(int link);
