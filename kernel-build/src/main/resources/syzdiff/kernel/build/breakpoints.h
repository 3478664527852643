/* SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0 */
/*
 * Included ahead of hw_breakpoint.c. The kernel lets root set a hardware breakpoint in its code
 * only where a kprobe may go, and so nowhere without CONFIG_KPROBES. That option would need
 * CONFIG_MODULES before Linux 6.10.
 */
#ifndef CONFIG_KPROBES
#include <linux/kprobes.h>
#include <asm/sections.h>

#define within_section(address, name) \
	((address) >= (unsigned long)name##_start && (address) < (unsigned long)name##_end)
#define within_kprobe_blacklist(address) \
	(within_section(address, __entry_text) || within_section(address, __noinstr_text))
#endif
