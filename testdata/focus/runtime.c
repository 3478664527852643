/* The part of the miniature kernel that is compiled without coverage. */
#include "device.h"

volatile long last;
static void *trace[256];
static long traced;

void __sanitizer_cov_trace_pc(void)
{
	trace[traced++ & 255] = __builtin_return_address(0);
}

static void system_call(long number, long fd, void *data, long size)
{
	asm volatile("syscall" : "+a"(number) : "D"(fd), "S"(data), "d"(size) : "rcx", "r11", "memory");
}

/* Reads a function's address and two arguments, calls it, and writes the points that it hit. */
__attribute__((force_align_arg_pointer)) void _start(void)
{
	static struct {
		long (*function)(long first, long second);
		long first, second;
	} call;

	system_call(0, 0, &call, sizeof(call));
	call.function(call.first, call.second);
	system_call(1, 1, trace, traced * sizeof(*trace));
	system_call(60, 0, 0, 0);
}

long probe(long value)
{
	return value;
}

void notify(long what)
{
	last = what;
}

void warn(const char *file, int line)
{
	last = *file + line;
}

struct device *find_device(long number)
{
	return (struct device *)number;
}
