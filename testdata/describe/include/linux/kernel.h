/* As much of the kernel's interfaces as the files beside this need. Nothing here is ever run. */
#define _IO(type, number) ((type) << 8 | (number))
#define _IOW(type, number, value) (1u << 30 | sizeof(value) << 16 | _IO(type, number))
#define _IOWR(type, number, value) (2u << 30 | _IOW(type, number, value))

#define __user
#define EFAULT 14
#define EINVAL 22
#define ENOTTY 25
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define u64_to_user_ptr(value) ((void __user *)(value))

typedef unsigned char u8;
typedef unsigned short __u16;
typedef unsigned int __u32;
typedef unsigned long long __u64;
typedef __u16 __be16;

struct file;
struct file_operations {
	long (*write)(struct file *, const char __user *, unsigned long, long *);
	long (*unlocked_ioctl)(struct file *, unsigned int, unsigned long);
};

struct miscdevice {
	const char *name;
	const struct file_operations *fops;
	const char *nodename;
};

struct ctl_table {
	const char *procname;
	void *data;
	int maxlen;
	int mode;
	int (*proc_handler)(void);
	void *extra1;
	void *extra2;
};

struct kernel_param {
	const char *name;
	int perm;
	union {
		void *arg;
	};
};

struct sock;
struct proto {
	int (*setsockopt)(struct sock *, int, int, void __user *, unsigned int);
	char name[32];
};

struct proto_ops {
	int family;
};

struct inet_protosw {
	unsigned short type, protocol;
	struct proto *prot;
	const struct proto_ops *ops;
};

int copy_from_user(void *to, const void __user *from, unsigned long size);
int copy_to_user(void __user *to, const void *from, unsigned long size);
int copy_from_sockptr(void *to, void __user *from, unsigned long size);
int anon_inode_getfd(const char *name, const struct file_operations *operations, void *data, int flags);
int sysfs_streq(const char *a, const char *b);
int debugfs_create_file(const char *name, int mode, void *parent, void *data, const struct file_operations *);
int register_sysctl(const char *folder, struct ctl_table *table);
int proc_dointvec_minmax(void);
int fdget(int fd);
int work(long value);
