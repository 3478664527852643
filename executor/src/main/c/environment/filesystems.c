#include "environment/filesystems.h"

#include <glob.h>
#include <stddef.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/system.h"

#define BINFMT_MISC "/proc/sys/fs/binfmt_misc"

const char *binfmt_misc_set_up(void)
{
	// This fails where the system has mounted it already.
	mount("none", BINFMT_MISC, "binfmt_misc", 0, NULL);
	if (access(BINFMT_MISC "/register", F_OK) != 0)
		return "the kernel lacks CONFIG_BINFMT_MISC";
	// Descriptions expect these two formats, which have the program's ./file0 as interpreter.
	write_text(BINFMT_MISC "/register", ":syz0:M:0:\\x01::./file0:");
	write_text(BINFMT_MISC "/register", ":syz1:M:1:\\x02::./file0:POC");
	return NULL;
}

const char *fuse_set_up(void)
{
	if (chmod("/dev/fuse", 0666) != 0)
		return "the kernel lacks CONFIG_FUSE_FS";
	mount("none", "/sys/fs/fuse/connections", "fusectl", 0, NULL);
	return NULL;
}

void fuse_abort_connections(void)
{
	glob_t found;
	if (glob("/sys/fs/fuse/connections/*/abort", 0, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		write_text(found.gl_pathv[i], "1");
	globfree(&found);
}

const char *btf_check(void)
{
	return access("/sys/kernel/btf/vmlinux", R_OK) == 0 ? NULL : "the kernel lacks CONFIG_DEBUG_INFO_BTF";
}
