// Control groups, which descriptions reach through links in the working directory.
#pragma once

// NULL if at least one hierarchy could be mounted, or else why not.
const char *cgroups_set_up(void);

// Makes ./cgroup, ./cgroup.cpu and ./cgroup.net, and removes the groups that programs made there.
void cgroups_link(void);
