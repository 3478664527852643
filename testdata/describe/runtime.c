/* What the other files call. Built without coverage. */
#define STUB(name) int name(void) { return 0; }
STUB(__sanitizer_cov_trace_pc)
STUB(copy_from_user)
STUB(copy_to_user)
STUB(copy_from_sockptr)
STUB(anon_inode_getfd)
STUB(sysfs_streq)
STUB(debugfs_create_file)
STUB(register_sysctl)
STUB(proc_dointvec_minmax)
STUB(fdget)
STUB(work)
