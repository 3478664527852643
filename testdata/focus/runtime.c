/* The part of the miniature kernel that is compiled without coverage. */
#include "device.h"

volatile long last;

void __sanitizer_cov_trace_pc(void)
{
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
