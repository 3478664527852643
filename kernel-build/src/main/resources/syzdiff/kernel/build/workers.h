/* SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0 */
/*
 * Included ahead of workqueue.c. It puts each work item into a remote section of KCOV, by way of
 * the lockdep annotations that process_one_work() has on either side of the item's function.
 */
#ifdef CONFIG_KCOV
#include <linux/sched.h>
#include <linux/sched/mm.h>
#include <linux/kcov.h>

/* The guest agent listens on this handle. No USB bus has so high a number. */
#define WORKER_KCOV_HANDLE kcov_remote_handle(KCOV_SUBSYSTEM_USB, 0xffff)

/* A BH workqueue runs its items in a softirq, on top of any task. */
#define runs_work_item() (!__builtin_strcmp(__func__, "process_one_work") && in_task())

static inline void start_worker_kcov(void)
{
	/* KCOV may allocate, and reclaim may be waiting for this very item. */
	unsigned int flags = memalloc_noreclaim_save();

	kcov_remote_start(WORKER_KCOV_HANDLE);
	memalloc_noreclaim_restore(flags);
}

#undef lockdep_invariant_state
#define lockdep_invariant_state(force) \
	do { \
		if (runs_work_item()) \
			start_worker_kcov(); \
	} while (0)

#undef lock_map_release
#define lock_map_release(map) \
	do { \
		if (runs_work_item()) \
			kcov_remote_stop(); \
		lock_release(map, _THIS_IP_); \
	} while (0)
#endif
