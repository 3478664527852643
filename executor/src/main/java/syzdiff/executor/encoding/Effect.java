package syzdiff.executor.encoding;

import java.util.EnumSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import syzdiff.prog.program.DataArea;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.Syscall;

/**
 * What a program may leave behind, beside descriptors and memory, judged by the names of its calls.
 * The agent isolates and cleans only that, since every system call is dear under emulation.
 */
public enum Effect {
  /** Entries in the working directory. */
  FILES(1, "open openat openat2 creat bind syz_io_uring_submit"),

  /** The working directory's own mode, owner, times and attributes. */
  DIRECTORY(
      2,
      """
      chmod fchmod fchmodat fchmodat2 chown lchown fchown fchownat utime utimes futimesat utimensat
      setxattr lsetxattr fsetxattr setxattrat file_setattr\
      """),

  /** State of the process or its threads, so that it cannot serve another program. */
  PROCESS(
      4,
      """
      rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer timer_create mq_notify
      prctl arch_prctl personality seccomp landlock_restrict_self lsm_set_self_attr set_mempolicy
      set_thread_area set_tid_address set_robust_list rseq ioperm iopl
      setrlimit prlimit64 sched_setaffinity sched_setattr sched_setparam sched_setscheduler
      setuid setgid setreuid setregid setresuid setresgid setfsuid setfsgid setgroups capset
      setsid setpgid umask chdir fchdir chroot unshare setns
      execve execveat exit exit_group syz_pkey_set syz_join_cgroup\
      """),

  /** State of the address space, so that it cannot serve another process. */
  ADDRESS_SPACE(
      1024,
      """
      brk mlockall mseal pkey_alloc pkey_free map_shadow_stack shmat shmdt userfaultfd membarrier
      process_madvise process_vm_writev ptrace modify_ldt io_setup io_uring_setup
      fork vfork clone clone3
      syz_clone syz_clone3 syz_open_procfs syz_io_uring_setup syz_execute_func syz_mount_image
      syz_read_part_table syz_mount_again syz_fuse_mount\
      """),

  /** Other processes in the sandbox. */
  NEIGHBOURS(
      8,
      """
      kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal ptrace setpriority
      ioprio_set\
      """),

  /**
   * Mappings in the data area, which is then mapped anew. Elsewhere they count as ADDRESS_SPACE.
   */
  MAPPINGS(
      512,
      """
      mmap munmap mremap mprotect pkey_mprotect madvise mlock mlock2 remap_file_pages mbind
      set_mempolicy_home_node\
      """),

  MOUNTS(
      16,
      """
      mount umount2 pivot_root move_mount mount_setattr fspick syz_mount_image
      syz_read_part_table syz_mount_again syz_fuse_mount\
      """),

  HOST_NAME(32, "sethostname setdomainname"),

  IPC(
      64,
      """
      msgget msgctl msgsnd msgrcv semget semctl semop semtimedop shmget shmctl shmat mq_open
      mq_unlink\
      """),

  KEYS(128, "add_key request_key keyctl"),

  /** Ports, routes, devices and settings of the network namespace. */
  NETWORK(
      256,
      """
      syz_emit_ethernet syz_extract_tcp_res syz_genetlink_get_family_id syz_io_uring_submit
      syz_connect_pair syz_sctp_inject syz_net_traffic syz_netlink_send syz_netlink_use\
      """),

  /** Devices on dummy_hcd, whose drivers are still at work when they have been unplugged. */
  USB(2048, "syz_usb_connect syz_usb_connect_ath9k"),

  /** The virtual controller and its connections, which are made for this program alone. */
  BLUETOOTH(4096, "syz_emit_vhci"),

  /** The simulated radios, which are made for this program alone. */
  WIFI(8192, "syz_80211_inject_frame syz_80211_join_ibss");

  /** PR_SET_MM, PR_SET_THP_DISABLE, PR_SET_MDWE and PR_SET_MEMORY_MERGE. */
  private static final Set<Long> ADDRESS_SPACE_PRCTLS = Set.of(35L, 41L, 65L, 67L);

  private static final long LAST_KNOWN_PRCTL = 73;
  private static final long ARCH_MAP_VDSO = 0x2001;
  private static final long AF_UNIX = 1;
  private static final long AF_BLUETOOTH = 31;
  private static final long MAP_FIXED = 0x10;
  private static final long MREMAP_FIXED = 2;

  /** The agent's protocol.h has the same bits. */
  private final int bit;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Set<String> callNames;

  Effect(int bit, String callNames) {
    this.bit = bit;
    this.callNames = Set.of(callNames.split("\\s+"));
  }

  public static Set<Effect> of(List<Step> steps) {
    Set<Effect> effects = EnumSet.noneOf(Effect.class);
    Effect[] all = values();
    for (Step step : steps) {
      if (step instanceof Step.Invoke invoke) {
        for (Effect effect : all) {
          if (effect.callNames.contains(invoke.call().syscall().callName())
              || effect.followsFromDetails(invoke)) {
            effects.add(effect);
          }
        }
      }
    }
    if (needsController(steps)) {
      effects.add(BLUETOOTH);
    }
    return effects;
  }

  public static int mask(Set<Effect> effects) {
    return effects.stream().mapToInt(effect -> effect.bit).sum();
  }

  private boolean followsFromDetails(Step.Invoke invoke) {
    Syscall call = invoke.call().syscall();
    String name = call.name();
    return switch (this) {
      case FILES -> call.takesFileName();
      case DIRECTORY -> name.startsWith("ioctl$FS_IOC_");
      case ADDRESS_SPACE ->
          configuresAddressSpace(invoke)
              || invoke.call().properties().preemption() != null
              || (MAPPINGS.callNames.contains(call.callName()) && !staysInDataArea(invoke))
              || opens(invoke, "/proc/self")
              || opens(invoke, "/proc/thread-self");
      case NETWORK ->
          makesNetworkSocket(invoke)
              // Device requests work on a socket of any family.
              || (name.startsWith("ioctl$") && name.contains("SIOC"))
              || opens(invoke, "/net/");
      case IPC -> opens(invoke, "/proc/sysvipc");
      // The bundled wireless extensions work on the kernel's own radios, in the initial namespace.
      case WIFI -> !name.startsWith("ioctl$wext") && namesRadio(invoke);
      case PROCESS, MAPPINGS, NEIGHBOURS, MOUNTS, HOST_NAME, KEYS, USB, BLUETOOTH -> false;
    };
  }

  /** Bluetooth sockets need a controller, unless the program brings its own. */
  private static boolean needsController(List<Step> steps) {
    return invokesAny(steps, Effect::makesBluetoothSocket)
        && !invokesAny(steps, invoke -> opens(invoke, "/dev/vhci"));
  }

  private static boolean invokesAny(List<Step> steps, Predicate<Step.Invoke> test) {
    return steps.stream().anyMatch(step -> step instanceof Step.Invoke invoke && test.test(invoke));
  }

  /** The machine check's probes keep no socket, and must not depend on the controller. */
  private static boolean makesBluetoothSocket(Step.Invoke invoke) {
    Syscall call = invoke.call().syscall();
    return call.callName().equals("syz_init_net_socket")
        && call.result() != null
        && constant(invoke, 0).orElse(0) == AF_BLUETOOTH;
  }

  private static boolean namesRadio(Step.Invoke invoke) {
    String call = invoke.call().syscall().callName();
    return (call.equals("ioctl") || call.equals("syz_genetlink_get_family_id"))
        && invoke.call().find(DataArg.class).stream()
            .anyMatch(arg ->
                arg.type().kind() == BufferType.Kind.STRING
                    && (arg.text().startsWith("wlan") || arg.text().startsWith("nl80211")));
  }

  private static boolean configuresAddressSpace(Step.Invoke invoke) {
    long option = constant(invoke, 0).orElse(Long.MAX_VALUE);
    return switch (invoke.call().syscall().callName()) {
      case "prctl" -> option > LAST_KNOWN_PRCTL || ADDRESS_SPACE_PRCTLS.contains(option);
      case "arch_prctl" -> option >= ARCH_MAP_VDSO;
      default -> false;
    };
  }

  /** Each of these calls starts with an address and a length. */
  private static boolean staysInDataArea(Step.Invoke invoke) {
    return inDataArea(invoke, 0, 1)
        && switch (invoke.call().syscall().callName()) {
          case "mmap" -> (constant(invoke, 3).orElse(0) & MAP_FIXED) != 0;
          case "mremap" ->
              (constant(invoke, 3).orElse(0) & MREMAP_FIXED) != 0
                  ? inDataArea(invoke, 4, 2)
                  : constant(invoke, 3).orElse(-1) == 0 && inDataArea(invoke, 0, 2);
          default -> true;
        };
  }

  private static boolean inDataArea(Step.Invoke invoke, int address, int length) {
    return DataArea.contains(
        constant(invoke, address).orElse(0) - DataArea.GUEST_BASE,
        constant(invoke, length).orElse(-1));
  }

  private static OptionalLong constant(Step.Invoke invoke, int index) {
    return index < invoke.args().size()
            && invoke.args().get(index) instanceof Value.Constant(long value)
        ? OptionalLong.of(value)
        : OptionalLong.empty();
  }

  private static boolean makesNetworkSocket(Step.Invoke invoke) {
    String name = invoke.call().syscall().callName();
    return (name.equals("socket") || name.equals("socketpair"))
        && constant(invoke, 0).orElse(0) != AF_UNIX;
  }

  private static boolean opens(Step.Invoke invoke, String pathPart) {
    return invoke.call().syscall().callName().contains("open")
        && invoke.call().find(DataArg.class).stream()
            .anyMatch(
                arg -> arg.type().kind() != BufferType.Kind.BLOB && arg.text().contains(pathPart));
  }
}
