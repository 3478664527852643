package syzdiff.prog.linux;

import java.util.Set;
import java.util.function.LongUnaryOperator;
import syzdiff.prog.program.ArgPaths;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.IntFormat;
import syzdiff.prog.types.IntType;
import syzdiff.prog.types.ProcType;
import syzdiff.prog.types.Type;

/**
 * Rewrites calls that would stop the guest or the agent without any kernel bug. The numbers are
 * those of the x86-64 ABI, so that the rules hold whichever constants the descriptions extracted.
 */
public final class Neutralizer {
  private static final long FIFREEZE = 0xc0045877L;
  private static final long FITHAW = 0xc0045878L;
  private static final long SNAPSHOT_FREEZE = 0x3301;
  private static final long SNAPSHOT_POWER_OFF = 0x3310;
  private static final long TIOCGSERIAL = 0x541e;
  private static final long TIOCSSERIAL = 0x541f;
  private static final long MAP_FIXED = 0x10;
  private static final long MREMAP_MAYMOVE = 1;
  private static final long MREMAP_FIXED = 2;
  private static final long S_IFMT = 0xf000;
  private static final long S_IFCHR = 0x2000;
  private static final long S_IFBLK = 0x6000;
  private static final long S_IFREG = 0x8000;
  private static final long LOOP_MAJOR = 7;
  private static final long DEV_NULL = 0x103;
  private static final long SYSLOG_ACTION_CLEAR = 5;
  private static final long SYSLOG_ACTION_CONSOLE_LEVEL = 8;
  private static final long SYSLOG_ACTION_SIZE_UNREAD = 9;
  private static final long FAN_PERMISSION_EVENTS = 0x10000 | 0x20000 | 0x40000;
  private static final long PTRACE_TRACEME = 0;
  private static final long ARCH_SET_GS = 0x1001;
  private static final long ARCH_SET_FS = 0x1002;
  private static final long SCHED_FIFO = 1;
  private static final long SCHED_RR = 2;
  private static final long AF_NETLINK = 16;
  private static final long NETLINK_GENERIC = 16;
  private static final long MAX_MODULE_SIZE = 1 << 20;

  /** The exit status with which an executor reports its own failure. */
  private static final long FAILURE_STATUS = 67;

  /** AX25, NETROM, X25, ROSE, LLC, BLUETOOTH, IEEE802154 and NFC exist in no other namespace. */
  private static final Set<Long> INITIAL_NAMESPACE_FAMILIES =
      Set.of(3L, 6L, 9L, 11L, 26L, 31L, 36L, 39L);

  private Neutralizer() {}

  /** The harmless form of the call. Applying it twice changes nothing more. */
  public static Call apply(Call call) {
    return switch (call.syscall().callName()) {
      case "ioctl" -> change(call, 1, Neutralizer::ioctlCommand);
      // An address of the kernel's choosing would differ from run to run.
      case "mmap" ->
          call.syscall().name().equals("mmap$bifrost")
              ? call
              : change(call, 3, flags -> flags | MAP_FIXED);
      case "mremap" ->
          change(call, 3, flags -> (flags & MREMAP_MAYMOVE) != 0 ? flags | MREMAP_FIXED : flags);
      case "mknod" -> deviceNode(call, 1);
      case "mknodat" -> deviceNode(call, 2);
      case "exit", "exit_group" ->
          change(call, 0, status -> (status & 127) == FAILURE_STATUS ? 1 : status);
      case "syslog" -> change(call, 0, Neutralizer::syslogAction);
      // Nobody would answer the permission request, and every open would hang.
      case "fanotify_mark" -> change(call, 2, mask -> mask & ~FAN_PERMISSION_EVENTS);
      case "ptrace" -> change(call, 0, request -> request == PTRACE_TRACEME ? -1 : request);
      case "arch_prctl" -> change(call, 0, code -> (int) code == ARCH_SET_FS ? ARCH_SET_GS : code);
      case "init_module" -> change(call, 1, size -> Long.remainderUnsigned(size, MAX_MODULE_SIZE));
      case "sched_setattr" -> withoutRealTimePolicy(call);
      case "syz_init_net_socket" -> initialNamespaceSocket(call);
      case "syz_open_dev" -> describedDevice(call);
      case "setsockopt" ->
          call.syscall().name().equals("setsockopt$EBT_SO_SET_ENTRIES")
              ? Netfilter.withBridgeTableLength(call)
              : call;
      default -> call;
    };
  }

  private static long ioctlCommand(long command) {
    long seen = IntFormat.INT32.truncate(command);
    if (seen == FIFREEZE || seen == SNAPSHOT_FREEZE || seen == SNAPSHOT_POWER_OFF) {
      return FITHAW;
    }
    return seen == TIOCSSERIAL ? TIOCGSERIAL : command;
  }

  /** The actions from CLEAR to CONSOLE_LEVEL would hide crash reports. */
  private static long syslogAction(long action) {
    return (int) action >= SYSLOG_ACTION_CLEAR && (int) action <= SYSLOG_ACTION_CONSOLE_LEVEL
        ? SYSLOG_ACTION_SIZE_UNREAD
        : action;
  }

  /** A node with an arbitrary number would open the root disk or /dev/mem. */
  private static Call deviceNode(Call call, int modeIndex) {
    if (call.args().size() <= modeIndex + 1
        || !(call.args().get(modeIndex + 1) instanceof NumberArg device)
        || device.type() instanceof ProcType) {
      return call;
    }
    return change(
        call,
        modeIndex,
        mode -> {
          boolean dangerous =
              ((mode & S_IFMT) == S_IFBLK && device.value() >>> 8 != LOOP_MAJOR)
                  || ((mode & S_IFMT) == S_IFCHR && device.value() != DEV_NULL);
          return dangerous ? (mode & ~S_IFMT) | S_IFREG : mode;
        });
  }

  /** A spinning real-time thread starves the guest, which looks like a stall. */
  private static Call withoutRealTimePolicy(Call call) {
    if (call.args().size() < 2 || !(call.args().get(1) instanceof PointerArg pointer)) {
      return call;
    }
    Site attributes = ArgPaths.content(new Site(call, null, 1, pointer));
    if (attributes.arg() instanceof StructArg struct
        && struct.fields().size() > 1
        && struct.fields().get(1) instanceof NumberArg policy
        && isRealTime(policy.value())) {
      return attributes.child(1).replace(policy.withValue(0));
    }
    if (pointer.isSquashed()
        && !attributes.child(0).arg().children().isEmpty()
        && attributes.child(0).child(0).child(0).arg() instanceof DataArg blob
        && blob.data().length > Integer.BYTES
        && isRealTime(blob.data()[Integer.BYTES])) {
      byte[] data = blob.data().clone();
      data[Integer.BYTES] = 0;
      return attributes.child(0).child(0).child(0).replace(blob.withData(data));
    }
    return call;
  }

  private static boolean isRealTime(long policy) {
    return (int) policy == SCHED_FIFO || (int) policy == SCHED_RR;
  }

  /** Any other socket in the initial namespace could reconfigure the guest's own network. */
  private static Call initialNamespaceSocket(Call call) {
    boolean generic =
        call.args().size() > 2
            && call.args().get(2) instanceof NumberArg protocol
            && protocol.value() == NETLINK_GENERIC;
    return change(
        call,
        0,
        family ->
            INITIAL_NAMESPACE_FAMILIES.contains(family) || (family == AF_NETLINK && generic)
                ? family
                : -1);
  }

  /** The numbers select a device, and only the described ones are known to be safe. */
  private static Call describedDevice(Call call) {
    Call result = call;
    for (int i = 0; i < Math.min(2, call.args().size()); i++) {
      Type type = call.args().get(i).type();
      result = change(result, i, value -> described(type, value));
    }
    return result;
  }

  private static long described(Type type, long value) {
    return switch (type) {
      case ConstType constant -> constant.value();
      case IntType integer when integer.range() != null && !integer.range().contains(value) ->
          integer.range().min();
      case FlagsType flags when flags.flags().stream().noneMatch(flag -> flag.value() == value) ->
          flags.flags().getFirst().value();
      default -> value;
    };
  }

  private static Call change(Call call, int index, LongUnaryOperator rule) {
    if (index < call.args().size() && call.args().get(index) instanceof NumberArg arg) {
      long value = rule.applyAsLong(arg.value());
      return value == arg.value() ? call : call.withArg(index, arg.withValue(value));
    }
    return call;
  }
}
