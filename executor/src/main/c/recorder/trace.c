#include "recorder/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/sandbox.h"

#define MAX_RECORD (2 << 20)
#define MAX_CALLS 2000
#define MAX_THREADS 1024
#define ARGUMENTS 6

// No types are known here. A block has the usual size, unless the next word looks like its length.
#define USUAL_BLOCK 384
#define MAX_BLOCK 8192
// Enough for a msghdr, its iovecs and their data.
#define MAX_DEPTH 2
#define WORDS_FOLLOWED 8

enum event { EVENT_ENTRY, EVENT_EXIT, EVENT_MEMORY };

// The call that a thread is in. Threads whose ids collide lose a result at worst.
static struct {
	bool inside;
	uint64_t number, arguments[ARGUMENTS];
} threads[MAX_THREADS];

static struct {
	pid_t thread;
	int fd;
} memory = {.fd = -1};

static void write_event(struct trace *trace, enum event kind, pid_t thread, const void *data, uint32_t size)
{
	static size_t written, calls;
	uint32_t header[] = {kind, thread, size};
	fwrite(header, sizeof(header), 1, trace->record);
	fwrite(data, size, 1, trace->record);
	written += size;
	calls += kind == EVENT_ENTRY;
	if (written > MAX_RECORD || calls > MAX_CALLS)
		trace->ended = true;
}

// process_vm_readv is optional in a kernel, and /proc is not.
static int memory_of(pid_t thread)
{
	if (memory.thread != thread) {
		char path[32];
		snprintf(path, sizeof(path), "/proc/%d/mem", thread);
		close(memory.fd);
		memory.fd = open(path, O_RDONLY | O_CLOEXEC);
		memory.thread = thread;
	}
	return memory.fd;
}

static void copy_block(struct trace *trace, pid_t thread, uint64_t address, uint64_t next, int depth)
{
	if (address < 0x10000 || address >> 47)
		return;
	uint64_t block[1 + MAX_BLOCK / sizeof(uint64_t)], *words = block + 1;
	size_t wanted = next <= USUAL_BLOCK || next >> 20 ? USUAL_BLOCK : next < MAX_BLOCK ? next : MAX_BLOCK;
	ssize_t size = pread(memory_of(thread), words, wanted, address);
	if (size <= 0)
		return;
	block[0] = address;
	write_event(trace, EVENT_MEMORY, thread, block, sizeof(address) + size);
	for (size_t i = 0; depth > 0 && i < WORDS_FOLLOWED && (i + 2) * sizeof(*words) <= (size_t)size; i++)
		copy_block(trace, thread, words[i], words[i + 1], depth - 1);
}

static void at_system_call(struct trace *trace, pid_t thread)
{
	struct user_regs_struct r;
	if (ptrace(PTRACE_GETREGS, thread, NULL, &r) != 0)
		return;
	__auto_type call = &threads[thread % MAX_THREADS];
	// The kernel puts this into the result's register on the way in.
	call->inside = !call->inside && (long)r.rax == -ENOSYS;
	if (call->inside)
		*call = (typeof(*call)){true, r.orig_rax, {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9}};
	if (call->number >= PLANNED_CALLS || !trace->plan[call->number].wanted)
		return;
	const struct capture *capture = &trace->plan[call->number];
	if (call->inside)
		write_event(trace, EVENT_ENTRY, thread, &call->number, sizeof(call->number) + sizeof(call->arguments));
	else
		write_event(trace, EVENT_EXIT, thread, &r.rax, sizeof(r.rax));
	for (int i = 0; i < ARGUMENTS; i++) {
		if ((call->inside ? capture->before : capture->after) >> i & 1)
			copy_block(trace, thread, call->arguments[i], i + 1 < ARGUMENTS ? call->arguments[i + 1] : 0,
				   capture->nested >> i & 1 ? MAX_DEPTH : 0);
	}
}

static _Noreturn void start_command(char **argv)
{
	// Tests signal their whole process group, and expect SIGPIPE.
	setsid();
	sandbox_enter(SANDBOX_NONE);
	signal(SIGPIPE, SIG_DFL);
	if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && raise(SIGSTOP) == 0)
		execv(argv[0], argv);
	_exit(127);
}

void trace_command(struct trace *trace, char **argv)
{
	pid_t command = fork();
	if (command == 0)
		start_command(argv);
	int status;
	if (command < 0 || waitpid(command, &status, 0) < 0)
		return;
	ptrace(PTRACE_SETOPTIONS, command, NULL,
	       PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
		       PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL);
	ptrace(PTRACE_SYSCALL, command, NULL, NULL);
	for (pid_t thread; !trace->ended && (thread = waitpid(-1, &status, __WALL)) > 0;) {
		if (!WIFSTOPPED(status)) {
			if (thread == command)
				return;
			continue;
		}
		long passed = 0;
		if (WSTOPSIG(status) == (SIGTRAP | 0x80))
			at_system_call(trace, thread);
		else if (status >> 16 == PTRACE_EVENT_EXEC)
			memory.thread = 0;
		else if (status >> 16 == 0 && WSTOPSIG(status) != SIGSTOP)
			passed = WSTOPSIG(status);
		ptrace(PTRACE_SYSCALL, thread, NULL, passed);
	}
}
