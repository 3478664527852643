/* Checks of the shapes that patches remove, loosen and move. */
#include "device.h"

struct ctl_table {
	const char *procname;
	long *extra2;
};

struct lamp {
	long level;
};

static long most = 31;
static struct lamp lamp;

struct ctl_table lamp_settings[] = {
	{
		.procname = "lamp_level",
		.extra2 = &most,
	},
};

long refuse_one(long size)
{
	if (size > 100)
		return -22;
	notify(size);
	return 0;
}

long refuse_either(long mode, long size)
{
	if (probe(mode) || probe(size) == 3)
		return -22;
	notify(mode);
	return 0;
}

long refuse_range(unsigned long shift)
{
	if (!shift || shift >= 32) {
		notify(-1);
		return -22;
	}
	notify(shift);
	return 0;
}

long release_once(long owned)
{
	notify(5);
	if (owned)
		notify(6);
	warn("released", 0);
	return 0;
}

long refuse_repeats(long count, long item)
{
	long i;

	for (i = 0; i < count; i++) {
		if (probe(i) != item)
			continue;
		warn("repeated", 0);
		return -22;
	}
	notify(item);
	return 0;
}

long pick_result(long wide)
{
	notify(7);
	if (wide > 9)
		return -34;
	return 0;
}

long pass_error(long key)
{
	long err;

	err = probe(key);
	if (err < 0)
		return err;
	notify(8);
	return 0;
}

long set_level(long level)
{
	if (level > 63)
		return -22;
	lamp.level = level;
	return 0;
}

long show_level(void)
{
	return 1L << lamp.level;
}

long kallsyms_count(void)
{
	return probe(9);
}

static __attribute__((noinline)) void lamp_reset(void)
{
	notify(10);
}

__attribute__((section(".init.text"))) void lamp_init(void)
{
	lamp_reset();
}

__attribute__((section(".exit.text"))) void lamp_exit(void)
{
	notify(12);
}
