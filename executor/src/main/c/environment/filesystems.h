// Files through which the kernel is controlled or describes itself. Each function returns NULL,
// or why the feature is missing.
#pragma once

const char *binfmt_misc_set_up(void);
const char *fuse_set_up(void);
const char *btf_check(void);

// Ends the requests that wait for a FUSE server, which not even SIGKILL does.
void fuse_abort_connections(void);
