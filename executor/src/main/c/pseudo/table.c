#include "pseudo/table.h"

#include <string.h>

#include "pseudo/values.h"
#include "runtime/system.h"

// On amd64 a function may be given more arguments than it takes.
#define ENTRY(function) {#function, (pseudo_call)(void (*)(void))function}

static const struct {
	const char *name;
	pseudo_call call;
} pseudo_calls[] = {
	ENTRY(syz_create_resource),
};

pseudo_call pseudo_call_find(const char *name)
{
	for (size_t i = 0; i < COUNT(pseudo_calls); i++) {
		if (strcmp(pseudo_calls[i].name, name) == 0)
			return pseudo_calls[i].call;
	}
	return NULL;
}
