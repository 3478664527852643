#include "agent/poison.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/msg.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "runtime/system.h"

// More than a program allocates of one size, and than the slabs at the head of a cache have free.
#define SMALL_OBJECTS 64
#define LARGE_OBJECTS 16
#define SMALL_SIZE 1024
#define MAX_SIZE 8192

// The kernel's struct msg_msg comes before a message's text, and the two fill a page at most.
#define MESSAGE_HEADER 48
#define MESSAGE_MAX 4096

// Shrinking a cache takes its freed objects out of KASAN's quarantine, so that they are used again.
static bool shrink(const char *family, size_t size)
{
	char path[64];
	snprintf(path, sizeof(path), "/sys/kernel/slab/%s-%zu%s/shrink", family, size < 1024 ? size : size / 1024,
		 size < 1024 ? "" : "k");
	return write_text(path, "1");
}

// Both calls copy their argument into a new object before they refuse it, and then free that.
static void poison_size(const void *filler, size_t size)
{
	int objects = size <= SMALL_SIZE ? SMALL_OBJECTS : LARGE_OBJECTS;
	shrink("kmalloc", size);
	for (int i = 0; i < objects; i++)
		fsetxattr(STDIN_FILENO, "poison", filler, size, 0);
	shrink("kmalloc", size);
	// Kernels with memory cgroups keep accounted objects in caches of their own.
	if (size <= MESSAGE_HEADER || size > MESSAGE_MAX || !shrink("kmalloc-cg", size))
		return;
	for (int i = 0; i < objects; i++)
		msgsnd(INT_MAX, filler, size - MESSAGE_HEADER, IPC_NOWAIT);
	shrink("kmalloc-cg", size);
}

void poison_heap(uint8_t byte)
{
	static const size_t sizes[] = {MAX_SIZE, 4096, 2048, 1024, 512, 256, 192, 128, 96, 64, 32, 16, 8};
	long filler[1 + MAX_SIZE / sizeof(long)];
	memset(filler, byte, sizeof(filler));
	// The first word is also a message's type, which must be positive.
	filler[0] &= LONG_MAX;
	for (size_t i = 0; i < COUNT(sizes); i++)
		poison_size(filler, sizes[i]);
}
