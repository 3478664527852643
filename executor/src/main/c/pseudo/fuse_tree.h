// The files of the FUSE server, and the right answer to each request about them.
#pragma once

#include <linux/fuse.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_FUSE_REPLY 65536

// fuse.txt has the same layout.
struct fuse_tree_settings {
	uint32_t minor, max_readahead;
	uint64_t features;
	uint16_t max_background, max_pages;
	uint32_t max_write;
	uint32_t file_open_flags, directory_open_flags;
	uint32_t entry_seconds, attribute_seconds;
};

// Starts again with the tree that images have too: file0/file0, file1 and link.
void fuse_tree_reset(void);

// Writes the reply's body, of at most MAX_FUSE_REPLY bytes. Returns its size, or a negated errno.
long fuse_tree_answer(const struct fuse_in_header *request, const struct fuse_tree_settings *settings, void *body);
