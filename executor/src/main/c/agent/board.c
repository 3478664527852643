#include "agent/board.h"

#include "runtime/system.h"

bool board_appoint_leader(struct board *board)
{
	for (struct thread_slot *slot = board->threads; slot < board->threads + MAX_THREADS; slot++) {
		unsigned idle = THREAD_IDLE;
		if (atomic_compare_exchange_strong(&slot->state, &idle, THREAD_BUSY)) {
			futex_wake(&slot->state);
			return true;
		}
	}
	return false;
}

void board_notify(struct board *board)
{
	board->events++;
	futex_wake(&board->events);
}
