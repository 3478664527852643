// /modules/order names the modules, one on a line. Each has NAME.ko there, and NAME.code, which has a
// line for each section of code: its name, its linked address and its size.
#include "agent/modules.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/support.h"
#include "runtime/system.h"

// The kernel refuses to read a record of its log into anything smaller than the record.
#define MAX_LOG_RECORD 8192

static struct section {
	uint64_t linked, loaded, size;
} *sections;
static size_t section_count;
static uint64_t lowest_loaded = UINT64_MAX;

static const char *advice_for(int error)
{
	switch (error) {
	case ENOEXEC:
	case ENOENT:
	case EINVAL:
		return " It may be from another build; run 'make bzImage modules'.";
	case EKEYREJECTED:
	case ENOKEY:
		return " Modules in the build directory are not signed; turn off CONFIG_MODULE_SIG_FORCE.";
	case ENODEV:
		return " It may need a device, which vm.qemu_args can add.";
	default:
		return "";
	}
}

// An errno says little, and the kernel's first messages name the symbol or version that is wrong.
static const char *refusal(const char *name, int error, int log)
{
	static char message[1024];
	char said[400] = "", record[MAX_LOG_RECORD];
	for (ssize_t size; (size = read(log, record, sizeof(record) - 1)) > 0;) {
		record[size] = 0;
		const char *text = strchr(record, ';');
		size_t used = strlen(said);
		if (text)
			snprintf(said + used, sizeof(said) - used, "%s\"%.*s\"", used ? ", " : " The kernel said ",
				 (int)strcspn(text + 1, "\n"), text + 1);
	}
	snprintf(message, sizeof(message), "the module %s does not load: %s.%s%s%s", name, strerror(error),
		 said, said[0] ? "." : "", advice_for(error));
	return message;
}

static const char *insert(const char *name)
{
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "/modules/%s.ko", name);
	int file = open(path, O_RDONLY);
	if (file < 0)
		return explain("the initramfs lacks the module %s; vm.mem may be too small", name);
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	lseek(log, 0, SEEK_END);
	const char *failure = syscall(SYS_finit_module, file, "", 0) == 0 ? NULL : refusal(name, errno, log);
	close(log);
	close(file);
	unlink(path);
	return failure;
}

static const char *locate(const char *name)
{
	char path[PATH_MAX], section[NAME_MAX + 1], address[32];
	snprintf(path, sizeof(path), "/modules/%s.code", name);
	FILE *code = fopen(path, "r");
	if (!code)
		return explain("cannot read %s", path);
	const char *failure = NULL;
	struct section found;
	while (fscanf(code, "%255s %" SCNx64 " %" SCNx64, section, &found.linked, &found.size) == 3) {
		snprintf(path, sizeof(path), "/sys/module/%s/sections/%s", name, section);
		if (!read_text(AT_FDCWD, path, address, sizeof(address)) ||
		    !(found.loaded = strtoull(address, NULL, 16))) {
			failure = explain("%s gives no address; the kernel needs CONFIG_KALLSYMS=y", path);
			break;
		}
		if (!(sections = reallocarray(sections, section_count + 1, sizeof(found))))
			die("no memory is left for the sections of modules");
		sections[section_count++] = found;
		lowest_loaded = found.loaded < lowest_loaded ? found.loaded : lowest_loaded;
	}
	fclose(code);
	return failure;
}

const char *modules_load(void)
{
	FILE *order = getpid() == 1 ? fopen("/modules/order", "r") : NULL;
	if (!order)
		return NULL;
	write_text("/proc/sys/kernel/kptr_restrict", "0");
	const char *failure = NULL;
	char name[NAME_MAX + 1];
	while (!failure && fscanf(order, "%255s", name) == 1) {
		if (!(failure = insert(name)))
			failure = locate(name);
	}
	fclose(order);
	// Otherwise a program could unload the code under test.
	write_text("/proc/sys/kernel/modules_disabled", "1");
	return failure;
}

void modules_to_linked(uint64_t *words, size_t count, size_t stride)
{
	if (section_count == 0)
		return;
	for (uint64_t *word = words; word < words + count * stride; word += stride) {
		if (*word < lowest_loaded)
			continue;
		for (const struct section *each = sections; each < sections + section_count; each++) {
			if (*word - each->loaded < each->size) {
				*word += each->linked - each->loaded;
				break;
			}
		}
	}
}

uint64_t modules_to_loaded(uint64_t address)
{
	for (size_t i = 0; i < section_count; i++) {
		if (address - sections[i].linked < sections[i].size)
			return address - sections[i].linked + sections[i].loaded;
	}
	return address;
}
