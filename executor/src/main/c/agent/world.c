#include "agent/world.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/board.h"
#include "agent/support.h"
#include "environment/environment.h"
#include "environment/netdevices.h"
#include "environment/network.h"
#include "runtime/effects.h"
#include "runtime/system.h"

// Small enough that a program which fills it does not exhaust the guest's memory.
#define STORAGE_OPTIONS "size=25%,nr_inodes=16k,mode=0777"

static struct {
	enum sandbox sandbox;
	int proc, outer_pids, inner_pids;
	bool has_pids, has_networks, has_storage;
} world;

static int exit_code(pid_t child)
{
	int status;
	while (waitpid(child, &status, __WALL) < 0) {
		if (errno != EINTR)
			return errno;
	}
	return WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
}

// Process 1 of the namespace. No signal from inside can reach it, and it reaps orphans.
static _Noreturn void keep_namespace(int ready)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGCHLD, SIG_IGN);
	char error = mount("proc", "/proc", "proc", 0, NULL) == 0 ? 0 : errno;
	if (write(ready, &error, 1) != 1)
		_exit(1);
	world_detach();
	for (;;)
		pause();
}

static const char *create_pid_namespace(void)
{
	world.outer_pids = open("/proc/self/ns/pid", O_RDONLY);
	world.has_pids = unshare(CLONE_NEWPID) == 0;
	if (!world.has_pids)
		return getpid() == 1 ? NULL : explain("over ssh the kernel needs CONFIG_PID_NS=y");
	int ready[2];
	if (pipe(ready) != 0)
		return explain("cannot create a pipe");
	if (fork() == 0)
		keep_namespace(ready[1]);
	close(ready[1]);
	char error = ECHILD;
	errno = TEMP_FAILURE_RETRY(read(ready[0], &error, 1)) < 0 ? errno : error;
	const char *failure = errno ? explain("cannot mount /proc for the sandbox") : NULL;
	close(ready[0]);
	world.inner_pids = open("/proc/1/ns/pid", O_RDONLY);
	return failure;
}

static bool keep_namespace_fd(const char *path, int number)
{
	return reserve_fd(open(path, O_RDONLY), number);
}

// Programs get the virtual devices that they name when they start, if they have the right to.
static void populate_network(void)
{
	if (world.sandbox == SANDBOX_SETUID)
		environment_set_up_network();
	else
		network_populate();
}

static bool build_network(void)
{
	if (world.sandbox == SANDBOX_NAMESPACE &&
	    !(sandbox_create_user_namespace() && keep_namespace_fd("/proc/self/ns/user", USER_NAMESPACE_FD)))
		return false;
	if (!world.has_networks)
		sandbox_raise_loopback();
	else if (!sandbox_create_network() || !keep_namespace_fd("/proc/self/ns/net", SHARED_NETWORK_FD))
		return false;
	populate_network();
	return true;
}

const char *world_renew_network(void)
{
	netdevices_prepare_namespace(NULL, 0);
	// A child does it, for there is no way back out of a user namespace. It shares our descriptors.
	pid_t builder = syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0);
	if (builder == 0)
		_exit(build_network() ? 0 : errno);
	if (builder > 0 && (errno = exit_code(builder)) == 0)
		return NULL;
	return explain(world.sandbox == SANDBOX_NAMESPACE
			       ? "cannot create the namespace sandbox, which needs CONFIG_USER_NS=y"
			       : "cannot create a network namespace");
}

const char *world_renew_storage(void)
{
	if (world.has_storage)
		umount2(WORK_ROOT, MNT_DETACH);
	world.has_storage = mount("tmpfs", WORK_ROOT, "tmpfs", 0, STORAGE_OPTIONS) == 0;
	return world.has_storage ? NULL : explain("cannot mount " WORK_ROOT "; is CONFIG_TMPFS set?");
}

const char *world_create(enum sandbox sandbox)
{
	world.sandbox = sandbox;
	world.has_networks = keep_namespace_fd("/proc/self/ns/net", INITIAL_NETWORK_FD);
	const char *failure = world_renew_storage();
	if (failure || (failure = create_pid_namespace()))
		return failure;
	world.proc = open("/proc", O_RDONLY | O_DIRECTORY);
	return world_renew_network();
}

int world_proc(void)
{
	return world.proc;
}

bool world_has_networks(void)
{
	return world.has_networks;
}

pid_t world_fork_outside(void)
{
	if (world.has_pids && setns(world.outer_pids, CLONE_NEWPID) != 0)
		return -1;
	pid_t child = fork();
	if (world.has_pids && setns(world.inner_pids, CLONE_NEWPID) != 0)
		die("%s", explain("cannot return to the sandbox's PID namespace"));
	return child;
}

void world_purge(void)
{
	pid_t killer = fork();
	if (killer == 0)
		_exit(kill(-1, SIGKILL) != 0);
	if (killer > 0)
		exit_code(killer);
}

void world_detach(void)
{
	dup2(STDOUT_FILENO, STDERR_FILENO);
	close_program_fds();
	setpgid(0, 0);
}

const char *world_enter(unsigned isolated)
{
	if (world.sandbox == SANDBOX_NAMESPACE && setns(USER_NAMESPACE_FD, CLONE_NEWUSER) != 0)
		return "cannot join the user namespace";
	if (world.has_networks && (isolated & EFFECT_NETWORK)) {
		close(TUN_FD);
		if (!sandbox_create_network())
			return "cannot create a network namespace";
		populate_network();
	} else if (world.has_networks && setns(SHARED_NETWORK_FD, CLONE_NEWNET) != 0) {
		return "cannot join the network namespace";
	}
	sandbox_unshare(isolated);
	if (!sandbox_enter(world.sandbox))
		return "cannot give up its rights";
	if (isolated & EFFECT_KEYS)
		sandbox_reset_keys();
	return NULL;
}
