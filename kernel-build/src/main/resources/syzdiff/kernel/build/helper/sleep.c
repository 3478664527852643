// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* While there is a device, nothing waits long for it. */
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/panic.h>
#include <linux/sched.h>
#include <linux/sched/debug.h>
#include <linux/sched/stat.h>
#include <linux/workqueue.h>

#include "fake.h"

#define SHORT_MICROS 20

/* A kernel thread may sleep in an endless loop, and must leave time for the program. */
#define KERNEL_THREAD_MICROS 2000

/* The core kernel's own waits are mostly over by then, and see no interrupt. */
#define PATIENCE_JIFFIES msecs_to_jiffies(40)

/* Work that polls would otherwise never rest. */
#define MAX_HURRIED 32
#define WORK_MILLIS 12

static unsigned long shortened(unsigned long micros)
{
	return min_t(unsigned long, micros, current->flags & PF_KTHREAD ? KERNEL_THREAD_MICROS : SHORT_MICROS);
}

WRAP(void, usleep_range_state, unsigned long least, unsigned long most, unsigned int state)
{
	if (fake_present())
		most = least = shortened(least);
	__real_usleep_range_state(least, most, state);
}

WRAP(void, msleep, unsigned int millis)
{
	if (fake_present())
		__wrap_usleep_range_state(millis * 1000ul, 0, TASK_UNINTERRUPTIBLE);
	else
		__real_msleep(millis);
}

WRAP(unsigned long, msleep_interruptible, unsigned int millis)
{
	if (!fake_present())
		return __real_msleep_interruptible(millis);
	__wrap_msleep(millis);
	return 0;
}

/* A panic waits before it resets the machine, and the host can restore the VM only until then. */
static bool keeps_delays(void)
{
	return !fake_present() || atomic_read(&panic_cpu) != PANIC_CPU_INVALID;
}

#define WRAP_DELAY(name)                      \
	WRAP(void, name, unsigned long count) \
	{                                     \
		if (keeps_delays())           \
			__real_##name(count); \
	}

WRAP_DELAY(__udelay)
WRAP_DELAY(__const_udelay)

/* kernel/ and mm/ are linked before fs/. They keep their timing, or RCU would report a stall. */
static bool is_beyond_core(unsigned long caller)
{
	return caller > (unsigned long)vfs_read;
}

/* The timeouts of kernel threads other than workers are periods. */
static bool may_wait_for_device(unsigned long caller)
{
	return fake_present() && (current->flags & (PF_KTHREAD | PF_WQ_WORKER)) != PF_KTHREAD &&
	       (in_sched_functions(caller) || is_beyond_core(caller));
}

/* Delayed work is pending for as long as it was meant to be, unless the program asks for this. */
static bool hurrying;
static atomic_t hurried;

void fake_hurry(bool on)
{
	hurrying = on;
	atomic_set(&hurried, 0);
}

#define WRAP_DELAYED_WORK(name)                                                                          \
	WRAP(bool, name, int cpu, struct workqueue_struct *queue, struct delayed_work *work, unsigned long delay) \
	{                                                                                                \
		if (hurrying && is_beyond_core(_RET_IP_) && atomic_inc_return(&hurried) <= MAX_HURRIED)  \
			delay = min(delay, 1ul);                                                         \
		return __real_##name(cpu, queue, work, delay);                                           \
	}

WRAP_DELAYED_WORK(queue_delayed_work_on)
WRAP_DELAYED_WORK(mod_delayed_work_on)

void fake_let_work_run(void)
{
	if (hurrying && atomic_read(&hurried))
		__real_msleep(WORK_MILLIS);
}

long __real_schedule_timeout(long timeout);

/* The time is up once nothing else can run, for then nobody is on the way to end the wait. */
static long wait_briefly(long timeout)
{
	static struct {
		struct task_struct *task;
		long left, ticks;
	} last;
	bool continued = last.task == current && last.left == timeout;
	long ticks = continued ? last.ticks + 1 : 0;

	if (!continued && fake_may_progress())
		fake_progress();
	if (!__real_schedule_timeout(1) && (single_task_running() || ticks >= PATIENCE_JIFFIES))
		return 0;
	last.task = current;
	last.ticks = ticks;
	return last.left = timeout - 1;
}

/* Every completion and wait_event_timeout() ends up here. Callers allow for an early wake-up. */
WRAP(long, schedule_timeout, long timeout)
{
	if (timeout <= 1 || !may_wait_for_device(_RET_IP_))
		return __real_schedule_timeout(timeout);
	if (timeout == MAX_SCHEDULE_TIMEOUT) {
		if (!fake_may_progress())
			return __real_schedule_timeout(timeout);
		if (!__real_schedule_timeout(PATIENCE_JIFFIES))
			fake_progress();
		return timeout;
	}
	return wait_briefly(timeout);
}
