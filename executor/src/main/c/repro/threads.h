// Runs a reproducer's calls on threads, so that one which blocks does not stop the rest.
#pragma once

// Returns when the call has, or when it has slept for 45 ms and `patience_millis` more.
void run_threaded(void (*call)(void), unsigned patience_millis);

// Returns as soon as the call is under way.
void run_async(void (*call)(void));

// Gives the calls that were left behind a last chance to return.
void await_threads(void);
