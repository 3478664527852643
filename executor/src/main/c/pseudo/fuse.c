#include "pseudo/fuse.h"

#include <errno.h>
#include <linux/fuse.h>
#include <stddef.h>
#include <unistd.h>

// FUSE_TMPFILE and FUSE_STATX, which older headers lack.
#define FUSE_OPCODE_TMPFILE 51
#define FUSE_OPCODE_STATX 52

// The places in the program's table of replies, and then two answers that need no table.
enum fuse_answer {
	ANSWER_INIT,
	ANSWER_LSEEK,
	ANSWER_BMAP,
	ANSWER_POLL,
	ANSWER_XATTR,
	ANSWER_LOCK,
	ANSWER_STATFS,
	ANSWER_WRITE,
	ANSWER_READ,
	ANSWER_OPEN,
	ANSWER_ATTRIBUTES,
	ANSWER_ENTRY,
	ANSWER_DIRECTORY,
	ANSWER_DIRECTORY_PLUS,
	ANSWER_CREATE,
	ANSWER_IOCTL,
	ANSWER_STATX,
	ANSWER_BARE_SUCCESS,
	ANSWER_NOTHING,
};

static enum fuse_answer fuse_answer_to(uint32_t opcode)
{
	switch (opcode) {
	case FUSE_INIT:
		return ANSWER_INIT;
	case FUSE_LSEEK:
		return ANSWER_LSEEK;
	case FUSE_BMAP:
		return ANSWER_BMAP;
	case FUSE_POLL:
		return ANSWER_POLL;
	case FUSE_GETXATTR:
	case FUSE_LISTXATTR:
		return ANSWER_XATTR;
	case FUSE_GETLK:
		return ANSWER_LOCK;
	case FUSE_STATFS:
		return ANSWER_STATFS;
	case FUSE_WRITE:
	case FUSE_COPY_FILE_RANGE:
		return ANSWER_WRITE;
	case FUSE_READ:
	case FUSE_READLINK:
		return ANSWER_READ;
	case FUSE_OPEN:
	case FUSE_OPENDIR:
		return ANSWER_OPEN;
	case FUSE_GETATTR:
	case FUSE_SETATTR:
		return ANSWER_ATTRIBUTES;
	case FUSE_LOOKUP:
	case FUSE_MKNOD:
	case FUSE_MKDIR:
	case FUSE_SYMLINK:
	case FUSE_LINK:
		return ANSWER_ENTRY;
	case FUSE_READDIR:
		return ANSWER_DIRECTORY;
	case FUSE_READDIRPLUS:
		return ANSWER_DIRECTORY_PLUS;
	case FUSE_CREATE:
	case FUSE_OPCODE_TMPFILE:
		return ANSWER_CREATE;
	case FUSE_IOCTL:
		return ANSWER_IOCTL;
	case FUSE_OPCODE_STATX:
		return ANSWER_STATX;
	case FUSE_FORGET:
	case FUSE_BATCH_FORGET:
	case FUSE_INTERRUPT:
	case FUSE_NOTIFY_REPLY:
		return ANSWER_NOTHING;
	default:
		return ANSWER_BARE_SUCCESS;
	}
}

long syz_fuse_handle_req(long fd, long buffer, long size, long replies)
{
	ssize_t received = read(fd, (void *)buffer, (uint32_t)size);
	if (received < 0)
		return -1;
	if ((size_t)received < sizeof(struct fuse_in_header)) {
		errno = EINVAL;
		return -1;
	}
	const struct fuse_in_header *request = (const void *)buffer;
	enum fuse_answer answer = fuse_answer_to(request->opcode);
	if (answer == ANSWER_NOTHING)
		return 0;
	struct fuse_out_header bare = {.len = sizeof(bare)}, *reply = &bare;
	if (answer != ANSWER_BARE_SUCCESS)
		reply = replies ? ((struct fuse_out_header **)replies)[answer] : NULL;
	if (!reply) {
		errno = EINVAL;
		return -1;
	}
	reply->unique = request->unique;
	return write(fd, reply, reply->len) < 0 ? -1 : 0;
}
