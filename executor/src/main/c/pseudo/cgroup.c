#include "pseudo/cgroup.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "runtime/system.h"

// environment/cgroups.c makes the link, and removes this group before each program.
#define OWN_CGROUP "./cgroup/syz0"

long syz_join_cgroup(void)
{
	mkdir(OWN_CGROUP, 0777);
	return write_text(OWN_CGROUP "/cgroup.procs", "0") ? open(OWN_CGROUP, O_RDONLY | O_DIRECTORY) : -1;
}
