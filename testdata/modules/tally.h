/* SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0 */
#include <linux/types.h>

u32 tally_sum(const u32 *counts, u32 size);
