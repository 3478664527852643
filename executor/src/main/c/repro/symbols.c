#include "repro/symbols.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/system.h"

uint64_t kernel_symbol(const char *name)
{
	write_text("/proc/sys/kernel/kptr_restrict", "0");
	FILE *symbols = fopen("/proc/kallsyms", "r");
	char line[640];
	while (symbols && fgets(line, sizeof(line), symbols)) {
		// An address, a letter, the name, and perhaps a module.
		char *rest;
		uint64_t address = strtoull(line, &rest, 16);
		rest[3 + strcspn(rest + 3, "\t\n")] = 0;
		if (strcmp(rest + 3, name) == 0) {
			fclose(symbols);
			return address;
		}
	}
	fprintf(stderr, "/proc/kallsyms has no %s\n", name);
	exit(1);
}
