// The supervisor: it owns the link to the runner, and never runs a program itself.

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/binary.h"
#include "agent/execute.h"
#include "agent/feedback.h"
#include "agent/files.h"
#include "agent/link.h"
#include "agent/machine.h"
#include "agent/protocol.h"
#include "agent/setup.h"
#include "agent/support.h"

// Returns NULL with the reply built up, or why the command was refused.
static const char *obey(struct command command)
{
	if (command.type == FRAME_SET_UP)
		return setup_guest(command.payload, command.length);
	if (!setup_done())
		return "the guest is not set up";
	switch (command.type) {
	case FRAME_EXECUTE:
		return execute_program(command.payload, command.length);
	case FRAME_READ_FILE:
		return files_read(command.payload, command.length);
	case FRAME_SET_TUNABLE:
		return files_set_tunable(command.payload, command.length);
	case FRAME_CHECK_LEAKS:
		return files_check_leaks();
	case FRAME_RUN_BINARY:
		return binary_run(command.payload, command.length);
	default:
		return "the agent does not know this command";
	}
}

static _Noreturn void serve(void)
{
	for (;;) {
		struct command command = link_receive();
		if (command.type == FRAME_WATCH) {
			feedback_watch(command.payload, command.length / sizeof(uint64_t));
			continue;
		}
		const char *refusal = obey(command);
		if (refusal)
			reply_refuse(refusal);
		else
			reply_send(command.type);
	}
}

int main(int argc, char **argv)
{
	// The kernel passes unknown words of its command line to init, so these come second.
	if (getpid() == 1 && access("/syz-diff-guest", F_OK) == 0) {
		int port = machine_boot();
		link_open(port, port, true);
	} else if (argc == 2 && strcmp(argv[1], "stdio") == 0 && !isatty(STDIN_FILENO)) {
		link_open(dup(STDIN_FILENO), dup(STDOUT_FILENO), false);
	} else if (argc == 2 && strcmp(argv[1], "version") == 0) {
		puts(AGENT_VERSION);
		return 0;
	} else {
		die("this program wrecks the system it runs on, so only syz-diff may start it, in a guest");
	}
	// Children inherit these, and must not inherit the link.
	int null = open("/dev/null", O_RDWR);
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	close(null);
	serve();
}
