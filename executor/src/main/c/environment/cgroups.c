#include "environment/cgroups.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "environment/state.h"
#include "runtime/system.h"

#define CGROUP_MOUNTS "/syzcgroup"

// Programs get a group below the root, so that their limits do not apply to the agent.
#define PROGRAM_GROUP "/syz"

// The unified hierarchy comes last, and takes the controllers that the others have left.
static const struct {
	const char *link, *type, *controllers[6];
} hierarchies[] = {
	{"cgroup.cpu", "cgroup", {"cpuset", "cpuacct", "hugetlb"}},
	{"cgroup.net", "cgroup", {"net_cls", "net_prio", "devices", "freezer"}},
	{"cgroup", "cgroup2", {"pids", "memory", "cpu", "io", "rdma"}},
};

static const char *in_hierarchy(char path[static 96], size_t hierarchy, const char *rest)
{
	snprintf(path, 96, CGROUP_MOUNTS "/%s%s", hierarchies[hierarchy].link, rest);
	return path;
}

static bool mount_hierarchy(size_t hierarchy, const char *known)
{
	bool unified = strcmp(hierarchies[hierarchy].type, "cgroup2") == 0;
	char path[96], word[24], options[64] = "";
	for (const char *const *name = hierarchies[hierarchy].controllers; *name && !unified; name++) {
		snprintf(word, sizeof(word), "\n%s\t", *name);
		if (strstr(known, word))
			strcat(strcat(options, *name), ",");
	}
	// A new cpuset has no CPUs unless it copies its parent's.
	if (options[0])
		strcat(options, "clone_children");
	mkdir(in_hierarchy(path, hierarchy, ""), 0755);
	if ((!unified && !options[0]) || mount("none", path, hierarchies[hierarchy].type, 0, options) != 0)
		return false;
	for (const char *const *name = hierarchies[hierarchy].controllers; *name && unified; name++) {
		snprintf(word, sizeof(word), "+%s", *name);
		write_text(in_hierarchy(path, hierarchy, "/cgroup.subtree_control"), word);
	}
	mkdir(in_hierarchy(path, hierarchy, PROGRAM_GROUP), 0777);
	return chmod(path, 0777) == 0;
}

const char *cgroups_set_up(void)
{
	char known[1024];
	if (!read_text(AT_FDCWD, "/proc/cgroups", known, sizeof(known)))
		return "the kernel lacks CONFIG_CGROUPS";
	mkdir(CGROUP_MOUNTS, 0755);
	for (size_t i = 0; i < COUNT(hierarchies); i++)
		environment_state->hierarchies |= mount_hierarchy(i, known) << i;
	return environment_state->hierarchies ? NULL : "no cgroup hierarchy could be mounted";
}

void cgroups_link(void)
{
	char path[96];
	for (size_t i = 0; i < COUNT(hierarchies); i++) {
		if (!(environment_state->hierarchies >> i & 1))
			continue;
		rmdir(in_hierarchy(path, i, PROGRAM_GROUP "/syz0"));
		rmdir(in_hierarchy(path, i, PROGRAM_GROUP "/syz1"));
		(void)!symlink(in_hierarchy(path, i, PROGRAM_GROUP), hierarchies[i].link);
	}
}
