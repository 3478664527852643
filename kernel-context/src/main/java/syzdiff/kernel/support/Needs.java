package syzdiff.kernel.support;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.Syscall;

/** Reads off a call's description what it needs of the kernel. */
final class Needs {
  private static final int ENOENT = 2;
  private static final int ENOTDIR = 20;
  private static final int ENOSYS = 38;
  private static final int EPROTONOSUPPORT = 93;
  private static final int ESOCKTNOSUPPORT = 94;
  private static final int EAFNOSUPPORT = 97;
  private static final long O_CREAT = 0x40;
  private static final long SOCK_TYPE_MASK = 0xf;
  private static final List<Long> SOCKET_TYPES = List.of(1L, 2L, 3L, 5L, 4L, 6L, 10L);

  /** So many values of one path or device number are tried. */
  private static final int MAX_ALTERNATIVES = 8;

  /** Calls that take effect whatever their arguments. No kernel can be built without them. */
  private static final Set<String> NOT_PROBED =
      Set.of(
          "exit exit_group fork vfork pause rt_sigreturn vhangup set_tid_address umask alarm setsid sync uretprobe uprobe"
              .split(" "));

  /** Nodes that appear only when a program plugs in a USB device. */
  private static final List<String> USB_NODES =
      List.of("/dev/hidraw", "/dev/usb/", "/dev/input/event");

  private Needs() {}

  static List<Need> of(Syscall call) {
    List<Need> needs = new ArrayList<>();
    if (!call.isPseudo() && !NOT_PROBED.contains(call.callName())) {
      needs.add(implemented(call.callName(), call.number()));
    }
    switch (call.callName()) {
      case "syz_io_uring_setup" -> needs.add(implemented("io_uring_setup", 425));
      case "syz_pidfd_open" -> needs.add(implemented("pidfd_open", 434));
      case "syz_clone3" -> needs.add(implemented("clone3", 435));
      case "syz_hid_create" -> needs.add(exists("/dev/uhid"));
      case "syz_device_add" -> needs.add(exists("/dev/syz-device"));
      case "socket", "syz_init_net_socket", "syz_connect_pair" ->
          socket(call).ifPresent(needs::add);
      case "open", "syz_open_dev" -> file(call, 0).ifPresent(needs::add);
      case "openat" -> file(call, 1).ifPresent(needs::add);
      default -> {}
    }
    if (call.name().startsWith("syz_init_net_socket$wext")) {
      needs.add(exists("/sys/class/ieee80211"));
    }
    return needs;
  }

  /** The file system that the call mounts, if it names just one. */
  static Optional<String> fileSystem(Syscall call) {
    List<String> names =
        switch (call.callName()) {
          case "mount" -> strings(call, 2);
          case "syz_mount_image" -> strings(call, 0);
          default -> List.of();
        };
    return names.size() == 1 ? Optional.of(names.getFirst()) : Optional.empty();
  }

  /** Some calls, such as futex, also give ENOSYS for an unknown operation; hence two tries. */
  private static Need implemented(String call, long number) {
    return new Need(
        Stream.of(-1L, 0L).map(all -> Probe.implemented(call, number, all)).toList(),
        Set.of(ENOSYS),
        "the kernel has no " + call + " call");
  }

  private static Optional<Need> socket(Syscall call) {
    if (constant(call, 0).isEmpty()) {
      return Optional.empty();
    }
    long family = constant(call, 0).get();
    List<Long> types = constant(call, 1).map(List::of).orElseGet(() -> socketTypes(call));
    Optional<Long> protocol = constant(call, 2);
    return Optional.of(
        new Need(
            types.stream().map(type -> Probe.of(call, family, type, protocol.orElse(0L))).toList(),
            protocol.isPresent()
                ? Set.of(EAFNOSUPPORT, ESOCKTNOSUPPORT, EPROTONOSUPPORT)
                : Set.of(EAFNOSUPPORT),
            "the kernel has no sockets of family "
                + family
                + protocol.filter(p -> p != 0).map(p -> " and protocol " + p).orElse("")));
  }

  /** Only types that the call can name count: a raw socket, for one, takes any protocol. */
  private static List<Long> socketTypes(Syscall call) {
    if (call.args().size() > 1 && call.args().get(1).type() instanceof FlagsType type) {
      List<Long> named =
          type.flags().stream()
              .map(flag -> flag.value() & SOCK_TYPE_MASK)
              .filter(value -> value != 0)
              .distinct()
              .toList();
      return named.isEmpty() ? SOCKET_TYPES : named;
    }
    return SOCKET_TYPES;
  }

  private static Optional<Need> file(Syscall call, int position) {
    List<String> paths = strings(call, position);
    boolean creates =
        !call.isPseudo()
            && constant(call, position + 1).filter(f -> (f & O_CREAT) != 0).isPresent();
    if (paths.isEmpty()
        || creates
        || paths.size() > MAX_ALTERNATIVES
        || !paths.stream().allMatch(path -> path.startsWith("/"))) {
      return Optional.empty();
    }
    Stream<String> sources =
        USB_NODES.stream().anyMatch(paths.getFirst()::startsWith)
            ? Stream.of("/dev/raw-gadget")
            : Stream.empty();
    List<Probe> probes =
        Stream.concat(paths.stream().flatMap(Needs::numbered), sources).map(Probe::exists).toList();
    return Optional.of(
        new Need(probes, Set.of(ENOENT, ENOTDIR), "the guest has no " + paths.getFirst()));
  }

  private static Need exists(String path) {
    return new Need(
        List.of(Probe.exists(path)), Set.of(ENOENT, ENOTDIR), "the guest has no " + path);
  }

  /** In a device's path, each {@code #} stands for a digit. */
  private static Stream<String> numbered(String path) {
    return path.contains("#")
        ? IntStream.range(0, MAX_ALTERNATIVES).mapToObj(digit -> path.replace("#", "" + digit))
        : Stream.of(path);
  }

  private static Optional<Long> constant(Syscall call, int position) {
    return position < call.args().size()
            && call.args().get(position).type() instanceof ConstType constant
        ? Optional.of(constant.value())
        : Optional.empty();
  }

  private static List<String> strings(Syscall call, int position) {
    return position < call.args().size()
            && call.args().get(position).type() instanceof PointerType pointer
            && pointer.element() instanceof BufferType buffer
            && buffer.kind() == BufferType.Kind.STRING
        ? buffer.values().stream().map(value -> value.split("\0", -1)[0]).toList()
        : List.of();
  }
}
