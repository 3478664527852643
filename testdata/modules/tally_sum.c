// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
#include <linux/module.h>

#include "tally.h"

u32 tally_sum(const u32 *counts, u32 size)
{
	u32 sum = 0;

	while (size--)
		sum += counts[size];
	return sum;
}
EXPORT_SYMBOL_GPL(tally_sum);

MODULE_DESCRIPTION("Adds up the counters of /dev/tally");
MODULE_LICENSE("GPL");
