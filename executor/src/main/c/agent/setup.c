#include "agent/setup.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/execute.h"
#include "agent/feedback.h"
#include "agent/files.h"
#include "agent/lane.h"
#include "agent/link.h"
#include "agent/machine.h"
#include "agent/modules.h"
#include "agent/remote.h"
#include "agent/support.h"
#include "agent/watcher.h"
#include "agent/world.h"
#include "environment/bluetooth.h"
#include "environment/environment.h"
#include "environment/usb_bus.h"
#include "environment/wifi.h"
#include "runtime/effects.h"
#include "runtime/fault.h"
#include "runtime/memory.h"
#include "runtime/system.h"

#define LINKED_TEXT 0xffffffff81000000ull
#define MAX_FEATURES 32

// Only per-CPU variables come before the start of the text, and reading all symbols takes seconds.
#define MAX_SYMBOLS_BEFORE_TEXT 5000

static struct {
	bool tried, has_devices;
	const char *failure;
	struct settings settings;
	uint64_t kaslr_offset;
	char kernel_version[512];
	size_t feature_count;
	struct {
		const char *name, *missing;
	} features[MAX_FEATURES];
} guest;

static void report(const char *feature, const char *missing)
{
	if (guest.feature_count < MAX_FEATURES) {
		guest.features[guest.feature_count].name = feature;
		guest.features[guest.feature_count++].missing = strdup(missing ? missing : "");
	}
}

static void report_device(const char *feature, enum effect effect, const char *missing, const char *refusal)
{
	missing = missing ? missing : refusal;
	report(feature, missing);
	if (missing)
		execute_rule_out(effect);
	else
		guest.has_devices = true;
}

// Nothing is made here: a program gets these devices when it needs them.
static void check_devices(void)
{
	const char *needs_root = guest.settings.sandbox == SANDBOX_SETUID ? "the sandbox setuid forbids it" : NULL;
	const char *needs_none = guest.settings.sandbox != SANDBOX_NONE ? "it needs the sandbox none" : NULL;
	report_device("USB_GADGETS", EFFECT_USB, usb_bus_check(), needs_root);
	report_device("BLUETOOTH", EFFECT_BLUETOOTH, bluetooth_check(), needs_none);
	report_device("WIFI", EFFECT_WIFI, wifi_check(), needs_root);
	report("KVM", access("/dev/kvm", F_OK) == 0 ? needs_root
						    : "the kernel lacks CONFIG_KVM, or its driver for the guest's CPU");
}

static uint64_t find_kaslr_offset(void)
{
	write_text("/proc/sys/kernel/kptr_restrict", "0");
	FILE *symbols = fopen("/proc/kallsyms", "r");
	if (!symbols)
		return 0;
	uint64_t text = 0;
	char line[640];
	for (int i = 0; !text && i < MAX_SYMBOLS_BEFORE_TEXT && fgets(line, sizeof(line), symbols); i++) {
		if (strstr(line, " _text\n") || strstr(line, " _stext\n"))
			text = strtoull(line, NULL, 16);
	}
	fclose(symbols);
	// KASLR moves the kernel in steps of 2 MiB.
	return text >= LINKED_TEXT ? (text - LINKED_TEXT) & ~((2ull << 20) - 1) : 0;
}

static const char *check_comparisons(void)
{
	const struct trace *trace = &lane_get(LANE_REUSED)->traces[0];
	if (!kcov_switch(trace, TRACE_OFF, TRACE_COMPARISONS))
		return "the kernel lacks CONFIG_KCOV_ENABLE_COMPARISONS";
	kcov_switch(trace, TRACE_COMPARISONS, TRACE_OFF);
	return NULL;
}

static const char *check_remote_coverage(void)
{
	if (!guest.settings.remote_cover)
		return "remote_cover is off in the config";
	return remote_set_up(guest.has_devices) ? NULL : explain("KCOV_REMOTE_ENABLE failed");
}

static void set_up_coverage(void)
{
	const char *missing = guest.settings.cover ? NULL : "cover is off in the config";
	if (!lanes_set_up(guest.settings.cover))
		missing = explain("cannot use /sys/kernel/debug/kcov, which needs CONFIG_KCOV=y and "
				  "CONFIG_DEBUG_FS=y");
	report("COVERAGE", missing);
	report("COMPARISONS", missing ? missing : check_comparisons());
	report("REMOTE_COVERAGE", missing ? missing : check_remote_coverage());
	feedback_set_up(guest.kaslr_offset, guest.settings.cover_edges);
}

static const char *set_up_once(void)
{
	const char *failure = modules_load();
	if (failure || (failure = machine_isolate()))
		return failure;
	if (!memory_set_up())
		return explain("cannot map the data area");
	read_text(AT_FDCWD, "/proc/version", guest.kernel_version, sizeof(guest.kernel_version));
	guest.kaslr_offset = find_kaslr_offset();
	bool faults = access("/proc/thread-self/fail-nth", W_OK) == 0 && fault_set_up();
	report("FAULT_INJECTION", faults ? NULL
					 : "the kernel lacks CONFIG_FAULT_INJECTION_DEBUG_FS or CONFIG_FAILSLAB");
	report("LEAK_CHECK", files_set_up_leak_check() ? NULL : "the kernel lacks CONFIG_DEBUG_KMEMLEAK");
	environment_set_up_machine(report);
	check_devices();
	watcher_start();
	if ((failure = world_create(guest.settings.sandbox)))
		return failure;
	report("NETWORK_NAMESPACES", world_has_networks() ? NULL : "the kernel lacks CONFIG_NET_NS");
	set_up_coverage();
	machine_protect();
	return execute_warm_up();
}

static bool shares_kernel_with(const char *host_boot_id)
{
	char own[64];
	return host_boot_id[0] && read_text(AT_FDCWD, "/proc/sys/kernel/random/boot_id", own, sizeof(own)) &&
	       strncmp(own, host_boot_id, strlen(host_boot_id)) == 0;
}

const char *setup_guest(const uint8_t *payload, size_t length)
{
	if (length <= sizeof(struct settings) || payload[length - 1] != 0)
		return "the settings are malformed";
	if (!guest.tried) {
		if (shares_kernel_with((const char *)payload + sizeof(struct settings)))
			return "the agent is on the same machine as the fuzzer; it runs programs only in a guest";
		guest.tried = true;
		memcpy(&guest.settings, payload, sizeof(guest.settings));
		const char *failure = set_up_once();
		guest.failure = failure ? strdup(failure) : NULL;
	}
	if (guest.failure)
		return guest.failure;
	if (memcmp(&guest.settings, payload, sizeof(guest.settings)) != 0)
		return "the guest is already set up for another sandbox or kind of coverage; restart it";
	reply_u64(guest.kaslr_offset);
	reply_string(guest.kernel_version);
	for (size_t i = 0; i < guest.feature_count; i++) {
		reply_string(guest.features[i].name);
		reply_string(guest.features[i].missing);
	}
	return NULL;
}

bool setup_done(void)
{
	return guest.tried && !guest.failure;
}
