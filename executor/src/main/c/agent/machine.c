#include "agent/machine.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/support.h"
#include "runtime/system.h"

#define PORT_NAME "syzdiff.agent"

// The host names the port some time after the driver has found it.
#define PORT_WAIT_MICROS 30000000
#define PORT_POLL_MICROS 5000

static void mount_at(const char *type, const char *path, const char *options)
{
	mkdir(path, 0755);
	mount(type, path, type, 0, options);
}

static int open_port(void)
{
	DIR *ports = opendir("/sys/class/virtio-ports");
	if (!ports)
		die("the kernel has no virtio ports; build it with CONFIG_VIRTIO_CONSOLE=y");
	int port = -1;
	for (struct dirent *entry; port < 0 && (entry = readdir(ports));) {
		char path[sizeof(entry->d_name) + 8], name[32];
		snprintf(path, sizeof(path), "%s/name", entry->d_name);
		if (read_text(dirfd(ports), path, name, sizeof(name)) && strcmp(name, PORT_NAME "\n") == 0) {
			snprintf(path, sizeof(path), "/dev/%s", entry->d_name);
			port = open(path, O_RDWR);
		}
	}
	closedir(ports);
	return port;
}

int machine_boot(void)
{
	// With no console there are no standard descriptors, and the link would get one's number.
	while (fcntl(STDERR_FILENO, F_GETFD) < 0 && open("/init", O_RDONLY) >= 0)
		continue;
	if (mount("devtmpfs", "/dev", "devtmpfs", 0, NULL) != 0)
		die("%s", explain("cannot mount /dev; the kernel needs CONFIG_DEVTMPFS=y"));
	if (mount("proc", "/proc", "proc", 0, NULL) != 0)
		die("%s", explain("cannot mount /proc; the kernel needs CONFIG_PROC_FS=y"));
	if (mount("sysfs", "/sys", "sysfs", 0, NULL) != 0)
		die("%s", explain("cannot mount /sys; the kernel needs CONFIG_SYSFS=y"));
	mount_at("devpts", "/dev/pts", "ptmxmode=0666");
	mount_at("tmpfs", "/dev/shm", "size=16m");
	mount_at("securityfs", "/sys/kernel/security", NULL);
	mount_at("configfs", "/sys/kernel/config", NULL);
	for (uint64_t start = now_micros(); now_micros() - start < PORT_WAIT_MICROS;) {
		int port = open_port();
		if (port >= 0)
			return port;
		usleep(PORT_POLL_MICROS);
	}
	die("found no virtio port named " PORT_NAME "; the kernel needs CONFIG_VIRTIO_PCI=y");
}

const char *machine_isolate(void)
{
	if (geteuid() != 0)
		return "the agent must run as root";
	if (unshare(CLONE_NEWNS) != 0)
		return explain("cannot create a mount namespace");
	mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL);
	mount_at("debugfs", "/sys/kernel/debug", NULL);
	umask(0);
	return NULL;
}

static void hide(const char *path)
{
	// A guest of our own needs the name no more. On another's, it is only covered, and only for us.
	if (getpid() != 1 || unlink(path) != 0)
		mount("/dev/null", path, NULL, MS_BIND, NULL);
}

static void freeze(const char *path)
{
	if (mount(path, path, NULL, MS_BIND, NULL) == 0)
		mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY, NULL);
}

static void for_each_path(const char *pattern, void (*action)(const char *))
{
	glob_t found;
	if (glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		action(found.gl_pathv[i]);
	globfree(&found);
}

void machine_protect(void)
{
	static const char *const sysctls[][2] = {
		{"/proc/sys/kernel/printk", "7 4 1 3"},
		{"/proc/sys/kernel/printk_devkmsg", "off\n"},
		{"/proc/sys/kernel/kptr_restrict", "0"},
		// Signals that programs earn are no news, and the console is slow.
		{"/proc/sys/debug/exception-trace", "0"},
		{"/proc/sys/vm/oom_dump_tasks", "0"},
		{"/proc/sys/vm/oom_kill_allocating_task", "1"},
		{"/proc/sys/kernel/keys/gc_delay", "1"},
	};
	for (size_t i = 0; i < COUNT(sysctls); i++)
		write_text(sysctls[i][0], sysctls[i][1]);
	for_each_path("/dev/{console,kmsg,ttyS0,ttyprintk,hvc0,vport*,mem,port,snapshot,watchdog*}", hide);
	for_each_path("/proc/{sysrq-trigger,sys/kernel/{printk*,panic*,hung_task*}}", freeze);
	for_each_path("/sys/{power,module/printk,class/virtio-ports,bus/virtio,kernel/debug/provoke-crash}",
		      freeze);
}
