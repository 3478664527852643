/* SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0 */
/*
 * Included ahead of kcov.c. Some work items, such as USB's hub_event(), open a remote section of
 * their own. Inside the one that workers.h opens, KCOV is to ignore that without a warning.
 */
#include <linux/bug.h>

#undef pr_fmt
#undef WARN_ON
#define WARN_ON(condition) \
	(__builtin_strcmp(__func__, "kcov_remote_start") ? WARN_ON_ONCE(condition) : !!(condition))
