#include "runtime/memory.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

__thread void **memory_recovery;

static void recover_from_fault(int signal)
{
	if (!memory_recovery)
		_exit(128 + signal);
	__builtin_longjmp(memory_recovery, 1);
}

bool memory_set_up(void)
{
	struct sigaction action = {.sa_handler = recover_from_fault, .sa_flags = SA_NODEFER};
	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGBUS, &action, NULL);
	return memory_map_area();
}

bool memory_map_area(void)
{
	// Nothing else is mapped near this address, so running off either end faults.
	return mmap((void *)DATA_AREA, DATA_AREA_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

static void clear_words(uint64_t *words, size_t count)
{
	// An emulator runs the string instructions of memset one byte at a time.
	for (size_t i = 0; i < count; i += 4)
		words[i] = words[i + 1] = words[i + 2] = words[i + 3] = 0;
}

void clear_pages(uint64_t address, size_t size)
{
	GUARDED(clear_words((uint64_t *)address, size / sizeof(uint64_t)));
}

void store_bytes(uint64_t address, const void *bytes, size_t size)
{
	GUARDED(memcpy((void *)address, bytes, size));
}

void store(uint64_t address, size_t size, uint64_t value)
{
	store_bytes(address, &value, size);
}

bool load_bytes(uint64_t address, size_t size, void *bytes)
{
	volatile bool loaded = false;
	GUARDED(memcpy(bytes, (const void *)address, size), loaded = true);
	return loaded;
}

bool load(uint64_t address, size_t size, uint64_t *value)
{
	uint64_t bytes = 0;
	bool loaded = load_bytes(address, size, &bytes);
	if (loaded)
		*value = bytes;
	return loaded;
}
