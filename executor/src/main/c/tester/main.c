// The first process of a guest that runs the kernel's own tests, and then ends. KUnit's have run by
// now. It runs each selftest in /root, and prints what TestLog.java reads.
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/klog.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "runtime/sandbox.h"
#include "runtime/system.h"

#define OUTPUT "/output"
// The serial port is slow.
#define MAX_OUTPUT_LINES 600
#define SET_CONSOLE_LEVEL 8
#define WARNINGS_AND_WORSE 5

static void mount_file_systems(void)
{
	static const char *const mounts[][2] = {
		{"devtmpfs", "/dev"}, {"proc", "/proc"},      {"sysfs", "/sys"},
		{"tmpfs", "/tmp"},    {"devpts", "/dev/pts"}, {"tmpfs", "/dev/shm"},
		{"debugfs", "/sys/kernel/debug"}, {"tracefs", "/sys/kernel/tracing"},
		{"cgroup2", "/sys/fs/cgroup"},
	};
	for (size_t i = 0; i < COUNT(mounts); i++) {
		mkdir(mounts[i][1], 0755);
		mount(mounts[i][0], mounts[i][1], mounts[i][0], 0, NULL);
	}
}

static _Noreturn void start_test(const char *name)
{
	char path[300], directory[] = "/tmp/test.XXXXXX";
	snprintf(path, sizeof(path), "/root/%s", name);
	setsid();
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(open(OUTPUT, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0644), STDOUT_FILENO);
	dup2(STDOUT_FILENO, STDERR_FILENO);
	if (mkdtemp(directory) && chdir(directory) == 0)
		execl(path, path, NULL);
	_exit(127);
}

static void print_output(void)
{
	FILE *output = fopen(OUTPUT, "r");
	char line[300];
	for (int i = 0; output && i < MAX_OUTPUT_LINES && fscanf(output, " %299[^\n]", line) == 1; i++)
		printf("syz-diff| %s\n", line);
	if (output)
		fclose(output);
}

// Returns whether it ended in time.
static bool run_test(const char *name, uint64_t limit_micros)
{
	printf("syz-diff starts %s\n", name);
	tcdrain(STDOUT_FILENO);
	uint64_t start = now_micros();
	pid_t test = fork(), ended = 0;
	if (test == 0)
		start_test(name);
	int status = 0;
	while (ended != test && now_micros() - start < limit_micros) {
		// Orphans come to process 1 too.
		if ((ended = waitpid(-1, &status, WNOHANG)) <= 0)
			usleep(10000);
	}
	unsigned millis = (now_micros() - start) / 1000;
	kill(-1, SIGKILL);
	print_output();
	if (ended == test)
		printf("syz-diff ends with %d after %u ms\n",
		       WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), millis);
	else
		printf("syz-diff ends it\n");
	return ended == test;
}

// The arguments are the seconds for one test, and how often to run each.
int main(int argc, char **argv)
{
	if (getpid() != 1 || argc < 3) {
		fputs("the tester runs only as the first process of a guest\n", stderr);
		return 1;
	}
	setlinebuf(stdout);
	printf("syz-diff has booted\n");
	klogctl(SET_CONSOLE_LEVEL, NULL, WARNINGS_AND_WORSE);
	mount_file_systems();
	sandbox_raise_loopback();
	struct dirent **tests;
	int count = scandir("/root", &tests, NULL, alphasort);
	for (int i = 0; i < count; i++) {
		int runs = tests[i]->d_name[0] == '.' ? 0 : atoi(argv[argc - 1]);
		while (runs-- > 0 && run_test(tests[i]->d_name, atoi(argv[argc - 2]) * 1000000ull))
			continue;
	}
	tcdrain(STDOUT_FILENO);
	reboot(RB_AUTOBOOT);
	return 0;
}
