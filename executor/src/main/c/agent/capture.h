// Keeping what a call wrote to memory, for the host to compare between kernels.
#pragma once

#include "agent/board.h"
#include "agent/interpreter.h"

// Around a call, on its thread. A call whose data does not fit or cannot be read keeps none.
void capture_begin(struct board *board, const struct call *call);
void capture_end(const struct call *call, struct call_record *record, bool succeeded);
