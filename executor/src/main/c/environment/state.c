#include "environment/state.h"

#include <stddef.h>
#include <sys/mman.h>

static struct environment_state unshared_environment_state;
struct environment_state *environment_state = &unshared_environment_state;

void environment_share_state(void)
{
	void *shared = mmap(NULL, sizeof(*environment_state), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (shared != MAP_FAILED)
		environment_state = shared;
}
