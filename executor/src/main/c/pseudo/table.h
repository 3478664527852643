// Pseudo-calls: the syz_* calls that the agent makes on a program's behalf.
//
// Each is a function of up to nine longs that returns a long, or -1 with errno set. It is called
// inside GUARDED, on a stack of 256 KiB, perhaps on several threads at once. Reproducers get the
// header that PseudoCalls.java names and the C file beside it, pasted into one file with the rest,
// so static names must be unique across the agent.
#pragma once

#define MAX_ARGS 9

typedef long (*pseudo_call)(long, long, long, long, long, long, long, long, long);

// NULL if there is none of that name.
pseudo_call pseudo_call_find(const char *name);
