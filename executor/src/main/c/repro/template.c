// A reproducer found by syz-diff. It can crash the kernel that it runs on: use a virtual machine.
//
//   gcc -static -pthread -o repro repro.c && ./repro
//
// The program is under the heading "The program". The rest sets the stage for it.

#define _GNU_SOURCE
@INCLUDES@
@DECLARATIONS@
// ---- The program ----

@PROGRAM@
@DEFINITIONS@
