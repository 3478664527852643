#include "runtime/sandbox.h"

#include <linux/capability.h>
#include <linux/keyctl.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/effects.h"
#include "runtime/system.h"

#define NOBODY 65534

bool sandbox_create_user_namespace(void)
{
	return unshare(CLONE_NEWUSER) == 0 && write_text("/proc/self/setgroups", "deny") &&
	       write_text("/proc/self/uid_map", "0 0 1") && write_text("/proc/self/gid_map", "0 0 1");
}

void sandbox_raise_loopback(void)
{
	struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK};
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	ioctl(fd, SIOCSIFFLAGS, &request);
	close(fd);
}

bool sandbox_create_network(void)
{
	if (unshare(CLONE_NEWNET) != 0)
		return false;
	sandbox_raise_loopback();
	return true;
}

void sandbox_unshare(unsigned effects)
{
	// One at a time, since the kernel may lack any of them.
	if (effects & EFFECT_MOUNTS)
		unshare(CLONE_NEWNS);
	if (effects & EFFECT_HOST_NAME)
		unshare(CLONE_NEWUTS);
	// By default, one semget or shmget may ask for more memory than the guest has.
	if ((effects & EFFECT_IPC) && unshare(CLONE_NEWIPC) == 0) {
		write_text("/proc/sys/kernel/sem", "1024 1048576 500 1024");
		write_text("/proc/sys/kernel/shmmax", "16777216");
	}
}

void sandbox_reset_keys(void)
{
	syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL);
	syscall(SYS_keyctl, KEYCTL_CLEAR, KEY_SPEC_USER_KEYRING);
	syscall(SYS_keyctl, KEYCTL_CLEAR, KEY_SPEC_USER_SESSION_KEYRING);
}

static void set_limit(int resource, rlim_t soft, rlim_t hard)
{
	setrlimit(resource, &(struct rlimit){soft, hard});
}

// These would let a program inspect, starve, silence or restart what watches it.
static bool drop_capabilities(void)
{
	static const int dropped[] = {CAP_SYS_PTRACE, CAP_SYS_NICE, CAP_SYSLOG, CAP_SYS_BOOT,
				      CAP_SYS_RAWIO};
	struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct sets[2];
	if (syscall(SYS_capget, &header, sets) != 0)
		return false;
	for (size_t i = 0; i < COUNT(dropped); i++) {
		sets[CAP_TO_INDEX(dropped[i])].effective &= ~CAP_TO_MASK(dropped[i]);
		sets[CAP_TO_INDEX(dropped[i])].permitted &= ~CAP_TO_MASK(dropped[i]);
		sets[CAP_TO_INDEX(dropped[i])].inheritable &= ~CAP_TO_MASK(dropped[i]);
	}
	return syscall(SYS_capset, &header, sets) == 0;
}

bool sandbox_enter(enum sandbox sandbox)
{
	set_limit(RLIMIT_NOFILE, FIRST_RESERVED_FD, FD_LIMIT);
	set_limit(RLIMIT_AS, 256 << 20, 256 << 20);
	set_limit(RLIMIT_MEMLOCK, 32 << 20, 32 << 20);
	set_limit(RLIMIT_FSIZE, 136 << 20, 136 << 20);
	set_limit(RLIMIT_CORE, 0, 0);
	// A call that raises one of these also fails with an errno, which says more than a death.
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGIO, SIG_IGN);
	if (sandbox != SANDBOX_SETUID)
		return drop_capabilities();
	// The C library's wrappers would signal threads that only its parent has. Without being
	// dumpable again, the process could not open its own files in /proc.
	return syscall(SYS_setgroups, 0, NULL) == 0 && syscall(SYS_setresgid, NOBODY, NOBODY, NOBODY) == 0 &&
	       syscall(SYS_setresuid, NOBODY, NOBODY, NOBODY) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0;
}
