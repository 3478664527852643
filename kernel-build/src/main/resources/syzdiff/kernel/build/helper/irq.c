// SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
/* Interrupt lines. Their handlers run on the task that raises them. */
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/workqueue.h>

#include "fake.h"

static int first = -1;

/* The lines that have only a threaded handler. It is run as that of a nested interrupt. */
static unsigned long nested;

int fake_irq_init(void)
{
	int start = irq_alloc_descs(-1, 1, FAKE_IRQS, NUMA_NO_NODE), i;

	if (start < 0)
		return start;
	for (i = 0; i < FAKE_IRQS; i++) {
		irq_set_chip_and_handler(start + i, &dummy_irq_chip, handle_simple_irq);
		irq_clear_status_flags(start + i, IRQ_NOREQUEST);
	}
	first = start;
	return 0;
}

/* A line that a driver forgot to free is left to it, and the next device gets new ones. */
void fake_reclaim_irqs(void)
{
	int i;

	for (i = 0; i < FAKE_IRQS; i++) {
		if (irq_has_action(first + i))
			fake_irq_init();
	}
}

int fake_irq(int index)
{
	return first + (unsigned int)index % FAKE_IRQS;
}

WRAP(int, request_threaded_irq, unsigned int irq, irq_handler_t handler, irq_handler_t thread, unsigned long flags,
     const char *name, void *context)
{
	if (first >= 0 && irq - first < FAKE_IRQS && !irq_has_action(irq)) {
		assign_bit(irq - first, &nested, !handler);
		irq_set_nested_thread(irq, !handler);
	}
	return __real_request_threaded_irq(irq, handler, thread, flags, name, context);
}

static void raise_nested(struct work_struct *unused)
{
	static DEFINE_MUTEX(one_at_a_time);
	int i;

	if (!mutex_trylock(&one_at_a_time))
		return;
	for (i = 0; i < FAKE_IRQS; i++) {
		if (test_bit(i, &nested) && irq_has_action(first + i))
			handle_nested_irq(first + i);
	}
	mutex_unlock(&one_at_a_time);
}

static DECLARE_WORK(nested_work, raise_nested);

void fake_raise_irqs(bool may_sleep)
{
	bool threaded = false;
	int i;

	for (i = 0; i < FAKE_IRQS; i++) {
		if (!irq_has_action(first + i))
			continue;
		if (test_bit(i, &nested)) {
			threaded = true;
			continue;
		}
		/* The softirqs that the handler raises then run on this task too. */
		local_bh_disable();
		generic_handle_irq_safe(first + i);
		local_bh_enable();
	}
	if (threaded && may_sleep)
		raise_nested(NULL);
	else if (threaded)
		schedule_work(&nested_work);
}
