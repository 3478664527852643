#include "repro/loop.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/directory.h"
#include "runtime/memory.h"
#include "runtime/system.h"

static _Noreturn void give_up(const char *what)
{
	perror(what);
	_exit(1);
}

static _Noreturn void run_in_sandbox(const struct reproducer *reproducer, const char *directory)
{
	setpgid(0, 0);
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	sandbox_unshare(reproducer->effects);
	if (!sandbox_enter(reproducer->sandbox))
		give_up("entering the sandbox");
	if (reproducer->effects & EFFECT_KEYS)
		sandbox_reset_keys();
	if (mkdir(directory, 0777) != 0 || chdir(directory) != 0)
		give_up(directory);
	if (reproducer->set_up_directory)
		reproducer->set_up_directory();
	if (reproducer->reset)
		reproducer->reset(reproducer->effects);
	int null = open("/dev/null", O_RDWR);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	close_program_fds();
	reproducer->program();
	close_program_fds();
	_exit(0);
}

static void run_once(const struct reproducer *reproducer, unsigned long round)
{
	char directory[32];
	snprintf(directory, sizeof(directory), "%lu", round);
	sigset_t child_ended;
	sigemptyset(&child_ended);
	sigaddset(&child_ended, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child_ended, NULL);
	pid_t child = fork();
	if (child < 0)
		give_up("fork");
	if (child == 0)
		run_in_sandbox(reproducer, directory);
	uint64_t deadline = now_micros() + reproducer->limit_millis * 1000ull;
	while (waitpid(child, NULL, WNOHANG) == 0) {
		if (now_micros() > deadline)
			kill(child, SIGKILL);
		sigtimedwait(&child_ended, NULL, &(struct timespec){.tv_nsec = 100000000});
	}
	kill(-child, SIGKILL);
	while (waitpid(-1, NULL, WNOHANG) > 0)
		continue;
	remove_directory(directory);
}

static _Noreturn void run_rounds(const struct reproducer *reproducer)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getpid() == 1)
		mount("proc", "/proc", "proc", 0, NULL);
	if (reproducer->sandbox == SANDBOX_NAMESPACE && !sandbox_create_user_namespace())
		give_up("creating a user namespace");
	if (!sandbox_create_network())
		sandbox_raise_loopback();
	if (reproducer->set_up_network)
		reproducer->set_up_network();
	unsigned long round = 0;
	do
		run_once(reproducer, round++);
	while (reproducer->repeat);
	_exit(0);
}

int reproduce(const struct reproducer *reproducer)
{
	char directory[] = "repro.XXXXXX";
	umask(0);
	if (!memory_set_up())
		give_up("mapping the data area");
	if (!mkdtemp(directory) || chmod(directory, 0777) != 0 || chdir(directory) != 0)
		give_up("making a directory");
	// Without root there are no namespaces, and the program runs all the same.
	bool own_mounts = unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
	if (own_mounts)
		mount("debugfs", "/sys/kernel/debug", "debugfs", 0, NULL);
	if (reproducer->set_up_machine)
		reproducer->set_up_machine();
	if (own_mounts) {
		reserve_fd(open("/proc/self/ns/net", O_RDONLY), INITIAL_NETWORK_FD);
		unshare(CLONE_NEWPID);
	}
	pid_t child = fork();
	if (child == 0)
		run_rounds(reproducer);
	int status;
	if (child < 0 || waitpid(child, &status, 0) < 0)
		give_up("fork");
	if (chdir("..") == 0)
		remove_directory(directory);
	return status != 0;
}
