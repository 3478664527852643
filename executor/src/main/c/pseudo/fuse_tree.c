#include "pseudo/fuse_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "runtime/system.h"

// Older headers lack these.
#define FUSE_TREE_TMPFILE 51
#define FUSE_TREE_STATX 52

#define FUSE_TREE_NAME_SIZE 32
#define FUSE_TREE_LINK_TARGET "file1"
#define FUSE_TREE_XATTR "user.a"

// A node's id is its index. One that has been unlinked keeps its mode, and has no parent.
static struct fuse_tree_node {
	uint64_t parent, size;
	uint32_t mode;
	char name[FUSE_TREE_NAME_SIZE];
} fuse_nodes[32];

void fuse_tree_reset(void)
{
	static const struct fuse_tree_node first[] = {
		[FUSE_ROOT_ID] = {0, 4096, S_IFDIR | 0777, ""},
		{FUSE_ROOT_ID, 4096, S_IFDIR | 0777, "file0"},
		{FUSE_ROOT_ID, 10000, S_IFREG | 0777, "file1"},
		{2, 100, S_IFREG | 0777, "file0"},
		{FUSE_ROOT_ID, sizeof(FUSE_TREE_LINK_TARGET) - 1, S_IFLNK | 0777, "link"},
	};
	memset(fuse_nodes, 0, sizeof(fuse_nodes));
	memcpy(fuse_nodes, first, sizeof(first));
}

// 0 if there is none.
static uint64_t find_fuse_node(uint64_t parent, const char *name)
{
	for (uint64_t id = FUSE_ROOT_ID; id < COUNT(fuse_nodes); id++) {
		if (fuse_nodes[id].parent == parent && strncmp(fuse_nodes[id].name, name, FUSE_TREE_NAME_SIZE - 1) == 0)
			return id;
	}
	return 0;
}

static void place_fuse_node(uint64_t id, uint64_t parent, const char *name)
{
	fuse_nodes[id].parent = parent;
	snprintf(fuse_nodes[id].name, FUSE_TREE_NAME_SIZE, "%.*s", FUSE_TREE_NAME_SIZE - 1, name);
}

static struct fuse_attr fuse_attributes(uint64_t id)
{
	const struct fuse_tree_node *node = &fuse_nodes[id];
	return (struct fuse_attr){.ino = id, .size = node->size, .blocks = node->size / 512, .mode = node->mode, .nlink = 1};
}

static long put_fuse_entry(uint64_t id, const struct fuse_tree_settings *settings, struct fuse_entry_out *out)
{
	*out = (struct fuse_entry_out){
		.nodeid = id,
		.entry_valid = settings->entry_seconds,
		.attr_valid = settings->attribute_seconds,
		.attr = fuse_attributes(id),
	};
	return sizeof(*out);
}

static long create_fuse_node(uint64_t parent, const char *name, uint32_t mode, const struct fuse_tree_settings *settings, void *body)
{
	for (uint64_t id = FUSE_ROOT_ID; id < COUNT(fuse_nodes); id++) {
		if (!fuse_nodes[id].mode) {
			fuse_nodes[id].mode = mode;
			place_fuse_node(id, parent, name);
			return put_fuse_entry(id, settings, body);
		}
	}
	return -ENOSPC;
}

static long put_fuse_handle(uint64_t id, uint32_t flags, struct fuse_open_out *out)
{
	*out = (struct fuse_open_out){.fh = id, .open_flags = flags};
	return sizeof(*out);
}

static long list_fuse_directory(const struct fuse_in_header *request, const struct fuse_tree_settings *settings, char *body)
{
	const struct fuse_read_in *wanted = (const void *)(request + 1);
	size_t used = 0, prefix = request->opcode == FUSE_READDIRPLUS ? sizeof(struct fuse_entry_out) : 0;
	for (uint64_t id = wanted->offset; id < COUNT(fuse_nodes); id++) {
		const struct fuse_tree_node *node = &fuse_nodes[id];
		size_t length = strlen(node->name), size = prefix + FUSE_DIRENT_ALIGN(FUSE_NAME_OFFSET + length);
		if (node->parent != request->nodeid)
			continue;
		if (used + size > wanted->size)
			break;
		memset(body + used, 0, size);
		if (prefix)
			put_fuse_entry(id, settings, (void *)(body + used));
		struct fuse_dirent *entry = (void *)(body + used + prefix);
		*entry = (struct fuse_dirent){.ino = id, .off = id + 1, .namelen = length, .type = node->mode >> 12};
		memcpy(entry->name, node->name, length);
		used += size;
	}
	return used;
}

static long rename_fuse_node(uint64_t from, uint64_t to, const char *names)
{
	const char *new_name = names + strlen(names) + 1;
	uint64_t moved = find_fuse_node(from, names), replaced = find_fuse_node(to, new_name);
	if (!moved)
		return -ENOENT;
	fuse_nodes[replaced].parent = 0;
	place_fuse_node(moved, to, new_name);
	return 0;
}

// Requests that look up, add or remove a name. -ENOSYS for the others.
static long answer_about_names(const struct fuse_in_header *request, const struct fuse_tree_settings *settings, char *body)
{
	const void *in = request + 1;
	const char *text = in;
	uint64_t parent = request->nodeid, id;
	switch (request->opcode) {
	case FUSE_LOOKUP:
		id = find_fuse_node(parent, text);
		return id ? put_fuse_entry(id, settings, (void *)body) : -ENOENT;
	case FUSE_MKDIR:
		return create_fuse_node(parent, text + sizeof(struct fuse_mkdir_in), S_IFDIR | 0777, settings, body);
	case FUSE_MKNOD:
		return create_fuse_node(parent, text + sizeof(struct fuse_mknod_in), ((const struct fuse_mknod_in *)in)->mode, settings, body);
	case FUSE_SYMLINK:
		return create_fuse_node(parent, text, S_IFLNK | 0777, settings, body);
	case FUSE_LINK:
		return put_fuse_entry(((const struct fuse_link_in *)in)->oldnodeid % COUNT(fuse_nodes), settings, (void *)body);
	case FUSE_CREATE:
	case FUSE_TREE_TMPFILE: {
		long size = create_fuse_node(parent, text + sizeof(struct fuse_create_in), S_IFREG | 0777, settings, body);
		return size < 0 ? size : size + put_fuse_handle(parent, settings->file_open_flags, (void *)(body + size));
	}
	case FUSE_UNLINK:
	case FUSE_RMDIR:
		fuse_nodes[find_fuse_node(parent, text)].parent = 0;
		return 0;
	case FUSE_RENAME:
		return rename_fuse_node(parent, *(const uint64_t *)in, text + sizeof(struct fuse_rename_in));
	case FUSE_RENAME2:
		return rename_fuse_node(parent, *(const uint64_t *)in, text + sizeof(struct fuse_rename2_in));
	case FUSE_READDIR:
	case FUSE_READDIRPLUS:
		return list_fuse_directory(request, settings, body);
	default:
		return -ENOSYS;
	}
}

static long read_fuse_file(const struct fuse_tree_node *node, const struct fuse_read_in *wanted, void *body)
{
	uint64_t size = wanted->offset < node->size ? node->size - wanted->offset : 0;
	size = size < wanted->size ? size : wanted->size;
	size = size < MAX_FUSE_REPLY ? size : MAX_FUSE_REPLY;
	memset(body, 'a', size);
	return size;
}

static long write_fuse_file(struct fuse_tree_node *node, uint64_t offset, uint32_t size, struct fuse_write_out *out)
{
	if (offset + size > node->size)
		node->size = offset + size;
	*out = (struct fuse_write_out){.size = size};
	return sizeof(*out);
}

static long put_fuse_attributes(uint64_t id, const struct fuse_tree_settings *settings, struct fuse_attr_out *out)
{
	*out = (struct fuse_attr_out){.attr_valid = settings->attribute_seconds, .attr = fuse_attributes(id)};
	return sizeof(*out);
}

#define FUSE_REPLY_WITH(type, ...) (*(type *)body = (type){__VA_ARGS__}, (long)sizeof(type))

long fuse_tree_answer(const struct fuse_in_header *request, const struct fuse_tree_settings *settings, void *body)
{
	const void *in = request + 1;
	uint64_t id = request->nodeid % COUNT(fuse_nodes);
	struct fuse_tree_node *node = &fuse_nodes[id];
	switch (request->opcode) {
	case FUSE_INIT: {
		// By words, since older headers lack the later fields.
		const uint32_t words[16] = {
			FUSE_KERNEL_VERSION, settings->minor, settings->max_readahead, settings->features,
			settings->max_background * 0x10001u, settings->max_write, 1, settings->max_pages, settings->features >> 32,
		};
		memcpy(body, words, sizeof(words));
		return sizeof(words);
	}
	case FUSE_SETATTR: {
		const struct fuse_setattr_in *change = in;
		if (change->valid & FATTR_SIZE)
			node->size = change->size;
		if (change->valid & FATTR_MODE)
			node->mode = change->mode;
		return put_fuse_attributes(id, settings, body);
	}
	case FUSE_GETATTR:
		return put_fuse_attributes(id, settings, body);
	case FUSE_OPEN:
		return put_fuse_handle(id, settings->file_open_flags, body);
	case FUSE_OPENDIR:
		return put_fuse_handle(id, settings->directory_open_flags, body);
	case FUSE_READ:
		return read_fuse_file(node, in, body);
	case FUSE_WRITE:
		return write_fuse_file(node, ((const struct fuse_write_in *)in)->offset, ((const struct fuse_write_in *)in)->size, body);
	case FUSE_COPY_FILE_RANGE: {
		const struct fuse_copy_file_range_in *copy = in;
		return write_fuse_file(&fuse_nodes[copy->nodeid_out % COUNT(fuse_nodes)], copy->off_out, copy->len, body);
	}
	case FUSE_READLINK:
		return strlen(strcpy(body, FUSE_TREE_LINK_TARGET));
	case FUSE_GETXATTR:
	case FUSE_LISTXATTR:
		if (request->opcode == FUSE_GETXATTR && strcmp((const char *)in + sizeof(struct fuse_getxattr_in), FUSE_TREE_XATTR) != 0)
			return -ENODATA;
		if (((const struct fuse_getxattr_in *)in)->size == 0)
			return FUSE_REPLY_WITH(struct fuse_getxattr_out, .size = sizeof(FUSE_TREE_XATTR));
		return strlen(strcpy(body, FUSE_TREE_XATTR)) + 1;
	case FUSE_STATFS:
		return FUSE_REPLY_WITH(struct fuse_kstatfs, .blocks = 1000, .bfree = 500, .bsize = 4096, .namelen = 255);
	case FUSE_GETLK:
		return FUSE_REPLY_WITH(struct fuse_file_lock, .end = 1, .type = F_RDLCK);
	case FUSE_POLL:
		return FUSE_REPLY_WITH(struct fuse_poll_out, .revents = POLLOUT);
	case FUSE_LSEEK:
		return FUSE_REPLY_WITH(struct fuse_lseek_out, .offset = node->size);
	case FUSE_BMAP:
		return FUSE_REPLY_WITH(struct fuse_bmap_out, .block = 1);
	case FUSE_IOCTL: {
		uint32_t wanted = ((const struct fuse_ioctl_in *)in)->out_size % 4096;
		memset(body, 0, sizeof(struct fuse_ioctl_out) + wanted);
		return sizeof(struct fuse_ioctl_out) + wanted;
	}
	case FUSE_TREE_STATX:
		return -ENOSYS;
	default: {
		// What is left, such as FLUSH and FSYNC, needs only an acknowledgement.
		long size = answer_about_names(request, settings, body);
		return size == -ENOSYS ? 0 : size;
	}
	}
}
