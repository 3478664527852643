// Notices that a program's call has gone to sleep, and lets the program go on in another thread.
//
// The watcher is a thread of the supervisor with idle priority. On one CPU it runs just when the
// worker does not, so it costs next to nothing until a call blocks, and then it runs at once.
#pragma once

#include "agent/board.h"

void watcher_start(void);

void watcher_begin(struct board *board);
void watcher_end(void);
