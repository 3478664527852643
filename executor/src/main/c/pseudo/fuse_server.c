#include "pseudo/fuse_server.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pseudo/fuse_tree.h"
#include "runtime/system.h"

// The kernel refuses a read that could not hold its largest WRITE request.
#define MAX_FUSE_WRITE (128 << 10)
#define FUSE_REQUEST_SIZE (MAX_FUSE_WRITE + 4096)

#define MAX_FUSE_FAULTS 4
#define MAX_FUSE_OPTIONS 256
#define MAX_ANSWERS_AT_ONCE 8

// How the replies to one kind of request differ from the right ones. fuse.txt has the same layout.
struct fuse_fault {
	uint8_t opcode;
	// How many such requests are still answered rightly.
	uint8_t spared;
	enum __attribute__((packed)) { FUSE_FAULT_ERROR, FUSE_FAULT_WORD, FUSE_FAULT_SIZE, FUSE_FAULT_SILENCE } kind;
	// Which 32-bit word of the body FUSE_FAULT_WORD replaces.
	uint8_t word;
	uint32_t value;
};

struct fuse_server {
	int fd;
	struct fuse_tree_settings settings;
	uint64_t fault_count;
	struct fuse_fault faults[MAX_FUSE_FAULTS];
};

struct fuse_buffers {
	union {
		struct fuse_in_header request;
		char room[FUSE_REQUEST_SIZE];
	};
	struct fuse_out_header reply;
	uint32_t body[MAX_FUSE_REPLY / sizeof(uint32_t)];
};

static struct fuse_server fuse_server_with(int fd, const char *settings)
{
	struct fuse_server server = {.fd = fd};
	memcpy(&server.settings, settings, sizeof(server.settings) + sizeof(server.fault_count));
	if (server.settings.max_write > MAX_FUSE_WRITE)
		server.settings.max_write = MAX_FUSE_WRITE;
	if (server.fault_count > MAX_FUSE_FAULTS)
		server.fault_count = MAX_FUSE_FAULTS;
	memcpy(server.faults, settings + sizeof(server.settings) + sizeof(server.fault_count), server.fault_count * sizeof(struct fuse_fault));
	return server;
}

static bool expects_fuse_reply(uint32_t opcode)
{
	return opcode != FUSE_FORGET && opcode != FUSE_BATCH_FORGET && opcode != FUSE_INTERRUPT && opcode != FUSE_NOTIFY_REPLY;
}

// False if there was no request to read.
static bool answer_fuse_request(struct fuse_server *server, struct fuse_buffers *io)
{
	if (read(server->fd, io->room, sizeof(io->room)) < 0)
		return false;
	// A caller waits even through its own death for a request that was met with silence.
	if (io->request.opcode == FUSE_INTERRUPT) {
		const struct fuse_interrupt_in *interrupt = (const void *)(&io->request + 1);
		io->reply = (struct fuse_out_header){sizeof(io->reply), -EINTR, interrupt->unique};
		(void)!write(server->fd, &io->reply, io->reply.len);
	}
	if (!expects_fuse_reply(io->request.opcode))
		return true;
	long size = fuse_tree_answer(&io->request, &server->settings, io->body);
	for (struct fuse_fault *fault = server->faults; fault < server->faults + server->fault_count; fault++) {
		if (fault->opcode != io->request.opcode)
			continue;
		if (fault->spared)
			fault->spared--;
		else if (fault->kind == FUSE_FAULT_ERROR)
			size = -(long)(fault->value % 512);
		else if (fault->kind == FUSE_FAULT_WORD)
			io->body[fault->word] = fault->value;
		else if (fault->kind == FUSE_FAULT_SIZE)
			size = fault->value % MAX_FUSE_REPLY;
		// The exit of the program would wait for ever for these.
		else if (io->request.opcode != FUSE_FLUSH && io->request.opcode != FUSE_WRITE)
			return true;
	}
	io->reply = (struct fuse_out_header){sizeof(io->reply) + (size < 0 ? 0 : size), size < 0 ? size : 0, io->request.unique};
	// A reply that the kernel refuses fails the request, which is all that can be done about it.
	(void)!write(server->fd, &io->reply, io->reply.len);
	return true;
}

static struct fuse_buffers *map_fuse_buffers(void)
{
	void *io = mmap(NULL, sizeof(struct fuse_buffers), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return io == MAP_FAILED ? NULL : io;
}

static long answer_pending_requests(struct fuse_server *server, int most)
{
	struct fuse_buffers *io = map_fuse_buffers();
	int answered = 0;
	while (io && answered < most && answer_fuse_request(server, io))
		answered++;
	int error = errno;
	if (io)
		munmap(io, sizeof(*io));
	errno = error;
	return answered ? answered : -1;
}

// An exiting program flushes its files and waits for the replies. So the server is a process
// outside the program's group, which lives until the program is gone.
static _Noreturn void serve_fuse(struct fuse_server *server, int program)
{
	for (int fd = 0; fd < FD_LIMIT; fd++) {
		if (fd != server->fd && fd != program)
			close(fd);
	}
	struct fuse_buffers *io = map_fuse_buffers();
	struct pollfd sources[] = {{.fd = server->fd, .events = POLLIN}, {.fd = program, .events = POLLIN}};
	while (io && poll(sources, COUNT(sources), -1) > 0 && !sources[1].revents && !(sources[0].revents & POLLERR))
		answer_fuse_request(server, io);
	close(server->fd);
	_exit(0);
}

static bool start_fuse_server(struct fuse_server *server)
{
	int program = syscall(SYS_pidfd_open, getpid(), 0);
	if (program < 0)
		return false;
	// With no signal at its exit, the program's wait calls do not see it.
	pid_t child = syscall(SYS_clone, 0, 0, 0, 0, 0);
	if (child == 0)
		serve_fuse(server, program);
	if (child > 0)
		setpgid(child, child);
	close_quietly(program);
	return child > 0;
}

long syz_fuse_mount(long directory, long flags, long options, long settings, long serve)
{
	const char *target = (const char *)directory;
	struct fuse_server server = fuse_server_with(open("/dev/fuse", O_RDWR | O_NONBLOCK), (const char *)settings);
	if (server.fd < 0)
		return -1;
	char all_options[MAX_FUSE_OPTIONS + 64];
	snprintf(all_options, sizeof(all_options), "fd=%d,rootmode=40777,user_id=%d,group_id=%d,%.*s", server.fd, getuid(), getgid(),
		 MAX_FUSE_OPTIONS, options ? (const char *)options : "");
	fuse_tree_reset();
	mkdir(target, 0777);
	if (mount("fuse", target, "fuse", flags, all_options) != 0 || answer_pending_requests(&server, 1) < 0 ||
	    (serve && !start_fuse_server(&server))) {
		close_quietly(server.fd);
		return -1;
	}
	// Entering asks the server for access.
	if (serve)
		(void)!chdir(target);
	return server.fd;
}

long syz_fuse_answer(long fd, long settings)
{
	struct fuse_server server = fuse_server_with(fd, (const char *)settings);
	return answer_pending_requests(&server, MAX_ANSWERS_AT_ONCE);
}
