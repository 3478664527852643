#include "agent/binary.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/files.h"
#include "agent/lane.h"
#include "agent/link.h"
#include "agent/support.h"
#include "agent/world.h"
#include "runtime/system.h"

#define BINARY WORK_ROOT "/repro"
#define OUTPUT WORK_ROOT "/repro.out"
#define DIRECTORY WORK_ROOT "/repro.d"
#define MAX_OUTPUT (64 << 10)

static _Noreturn void start_binary(void)
{
	world_detach();
	int output = open(OUTPUT, O_WRONLY | O_CREAT | O_TRUNC, 0644);
	dup2(output, STDOUT_FILENO);
	dup2(output, STDERR_FILENO);
	// It must work on a machine without the agent, so it gets none of the agent's descriptors.
	for (int fd = STDERR_FILENO + 1; fd < FD_LIMIT; fd++)
		close(fd);
	if (mkdir(DIRECTORY, 0777) == 0 && chdir(DIRECTORY) == 0)
		execl(BINARY, "repro", NULL);
	_exit(127);
}

const char *binary_run(const uint8_t *payload, size_t length)
{
	uint32_t limit_millis;
	if (length < sizeof(limit_millis))
		return "the command is malformed";
	memcpy(&limit_millis, payload, sizeof(limit_millis));
	lane_retire(lane_get(LANE_REUSED));
	if (!files_create(BINARY, payload + sizeof(limit_millis), length - sizeof(limit_millis)))
		return explain("cannot write " BINARY);
	pid_t child = fork();
	if (child < 0)
		return explain("cannot fork");
	if (child == 0)
		start_binary();

	bool timed_out = !lane_await_child(child, limit_millis * 1000ull);
	world_purge();
	int status = lane_reap(child);
	reply_u32(timed_out);
	reply_u32(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
	files_reply(OUTPUT, MAX_OUTPUT);
	return world_renew_storage();
}
