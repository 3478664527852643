#include "pseudo/process.h"

#include <errno.h>
#include <sched.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// Long enough for the next calls to find the child alive, short enough for them to wait for it.
static const struct timespec child_lifetime = {.tv_nsec = 150 * 1000 * 1000};

// Leaves room for struct clone_args to grow.
#define MAX_CLONE_ARGS 32

// The child wakes on whatever stack the program chose, so it must not run any C.
static long clone_sleeper(long number, long a0, long a1, long a2, long a3, long a4)
{
	register long r10 __asm__("r10") = a3;
	register long r8 __asm__("r8") = a4;
	register const struct timespec *r9 __asm__("r9") = &child_lifetime;
	long result = number;
	__asm__ volatile("syscall\n\t"
			 "test %%rax, %%rax\n\t"
			 "jnz 2f\n\t"
			 "mov %[sleep], %%eax\n\t"
			 "mov %%r9, %%rdi\n\t"
			 "xor %%esi, %%esi\n\t"
			 "syscall\n"
			 "1:\tmov %[exit], %%eax\n\t"
			 "xor %%edi, %%edi\n\t"
			 "syscall\n\t"
			 "jmp 1b\n"
			 "2:"
			 : "+a"(result)
			 : "D"(a0), "S"(a1), "d"(a2), "r"(r10), "r"(r8), "r"(r9), [sleep] "i"(SYS_nanosleep),
			   [exit] "i"(SYS_exit)
			 : "rcx", "r11", "cc", "memory");
	if (result >= 0)
		return result;
	errno = -result;
	return -1;
}

long syz_clone(long flags, long stack, long stack_size, long parent_tid, long child_tid, long tls)
{
	long top = ((unsigned long)stack + stack_size) & ~15ul;
	return clone_sleeper(SYS_clone, flags & ~(long)CLONE_VM, top, parent_tid, child_tid, tls);
}

long syz_clone3(long arguments, long size)
{
	uint64_t copy[MAX_CLONE_ARGS] = {0};
	if ((size_t)size > sizeof(copy)) {
		errno = E2BIG;
		return -1;
	}
	memcpy(copy, (const void *)arguments, size);
	copy[0] &= ~(uint64_t)CLONE_VM;
	return clone_sleeper(SYS_clone3, (long)copy, size, 0, 0, 0);
}

long syz_pidfd_open(long pid, long flags)
{
	return syscall(SYS_pidfd_open, (pid_t)pid == 1 ? 0 : pid, flags);
}
