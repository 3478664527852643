package syzdiff.executor.guest;

import static java.util.Map.entry;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import syzdiff.prog.types.Syscall;

/** The {@code syz_*} calls that the agent implements. Mirrors {@code pseudo/table.c}. */
public final class PseudoCalls {
  /** The header that declares each call. A reproducer takes it and the C file beside it. */
  private static final Map<String, String> HEADERS =
      Map.ofEntries(
          entry("syz_80211_inject_frame", "pseudo/ieee80211.h"),
          entry("syz_80211_join_ibss", "pseudo/ieee80211.h"),
          entry("syz_btf_id_by_name", "pseudo/btf.h"),
          entry("syz_clone", "pseudo/process.h"),
          entry("syz_clone3", "pseudo/process.h"),
          entry("syz_connect_pair", "pseudo/connection.h"),
          entry("syz_create_resource", "pseudo/values.h"),
          entry("syz_device_add", "pseudo/device.h"),
          entry("syz_device_attributes", "pseudo/device.h"),
          entry("syz_emit_ethernet", "pseudo/ethernet.h"),
          entry("syz_emit_vhci", "pseudo/vhci.h"),
          entry("syz_extract_tcp_res", "pseudo/ethernet.h"),
          entry("syz_fuse_answer", "pseudo/fuse_server.h"),
          entry("syz_fuse_handle_req", "pseudo/fuse.h"),
          entry("syz_fuse_mount", "pseudo/fuse_server.h"),
          entry("syz_genetlink_get_family_id", "pseudo/sockets.h"),
          entry("syz_hid_create", "pseudo/hid.h"),
          entry("syz_init_net_socket", "pseudo/sockets.h"),
          entry("syz_io_uring_complete", "pseudo/uring.h"),
          entry("syz_io_uring_modify_offsets", "pseudo/uring.h"),
          entry("syz_io_uring_setup", "pseudo/uring.h"),
          entry("syz_io_uring_submit", "pseudo/uring.h"),
          entry("syz_join_cgroup", "pseudo/cgroup.h"),
          entry("syz_kvm_add_vcpu", "pseudo/kvm_machine.h"),
          entry("syz_kvm_assert_syzos_kvm_exit", "pseudo/kvm_machine.h"),
          entry("syz_kvm_assert_syzos_uexit", "pseudo/kvm_machine.h"),
          entry("syz_kvm_setup_cpu", "pseudo/kvm.h"),
          entry("syz_kvm_setup_syzos_vm", "pseudo/kvm_machine.h"),
          entry("syz_memcpy_off", "pseudo/values.h"),
          entry("syz_mount_again", "pseudo/images.h"),
          entry("syz_mount_image", "pseudo/images.h"),
          entry("syz_net_traffic", "pseudo/traffic.h"),
          entry("syz_netlink_send", "pseudo/requests.h"),
          entry("syz_netlink_use", "pseudo/traffic.h"),
          entry("syz_open_dev", "pseudo/open.h"),
          entry("syz_open_glob", "pseudo/pattern.h"),
          entry("syz_open_procfs", "pseudo/open.h"),
          entry("syz_open_pts", "pseudo/open.h"),
          entry("syz_pidfd_open", "pseudo/process.h"),
          entry("syz_pkey_set", "pseudo/values.h"),
          entry("syz_read_part_table", "pseudo/images.h"),
          entry("syz_read_tree", "pseudo/tree.h"),
          entry("syz_sctp_inject", "pseudo/connection.h"),
          entry("syz_usb_connect", "pseudo/usb.h"),
          entry("syz_usb_connect_ath9k", "pseudo/usb.h"),
          entry("syz_usb_control_io", "pseudo/usb.h"),
          entry("syz_usb_disconnect", "pseudo/usb.h"),
          entry("syz_usb_ep_read", "pseudo/usb.h"),
          entry("syz_usb_ep_write", "pseudo/usb.h"));

  /** What the other calls would need, by the start of their names. */
  private static final Map<String, String> LACKING =
      Map.of(
          "syz_usbip_", "a USB/IP server",
          "syz_kvm_", "a guest of another architecture",
          "syz_ublk_", "a ublk server",
          "syz_socket_connect_nvme_tcp", "an NVMe target",
          "syz_kfuzztest_run", "KFuzzTest targets",
          "syz_execute_func", "generated machine code");

  /** The variants of the KVM calls that take other arguments than those for x86. */
  private static final Set<String> OTHER_ARCHITECTURES = Set.of("arm64", "ppc64", "riscv64");

  private PseudoCalls() {}

  /** Why the agent cannot make this call; empty for real system calls and implemented ones. */
  public static Optional<String> unsupportedReason(Syscall call) {
    if (!call.isPseudo()) {
      return Optional.empty();
    }
    String name = call.callName();
    if (!HEADERS.containsKey(name)) {
      return Optional.of("the agent does not implement " + name + need(name));
    }
    if (OTHER_ARCHITECTURES.stream().anyMatch(other -> call.name().equals(name + "$" + other))) {
      return Optional.of("the agent implements " + name + " only for x86");
    }
    // In older checkouts these calls pass the ring without its parameters.
    return name.startsWith("syz_io_uring") && !passesRingParameters(call)
        ? Optional.of("these descriptions have an older form of " + name + " than the agent")
        : Optional.empty();
  }

  /** The feature of the guest without which this call can only fail. */
  public static Optional<Feature> requiredFeature(Syscall call) {
    return switch (call.callName()) {
      case "syz_emit_ethernet", "syz_extract_tcp_res", "syz_sctp_inject" ->
          Optional.of(Feature.TUN);
      case "syz_join_cgroup" -> Optional.of(Feature.CGROUPS);
      case "syz_read_part_table", "syz_mount_again" -> Optional.of(Feature.LOOP_DEVICES);
      case "syz_fuse_handle_req", "syz_fuse_mount" -> Optional.of(Feature.FUSE);
      case "syz_btf_id_by_name" -> Optional.of(Feature.BTF);
      case "syz_emit_vhci" -> Optional.of(Feature.BLUETOOTH);
      case "syz_80211_inject_frame", "syz_80211_join_ibss" -> Optional.of(Feature.WIFI);
      case String name when name.startsWith("syz_usb_") -> Optional.of(Feature.USB_GADGETS);
      case String name when name.startsWith("syz_kvm_") -> Optional.of(Feature.KVM);
      default -> Optional.empty();
    };
  }

  /** The agent's header that declares a pseudo-call, as a path for {@link Agent#source}. */
  public static Optional<String> header(String callName) {
    return Optional.ofNullable(HEADERS.get(callName));
  }

  private static String need(String name) {
    return LACKING.entrySet().stream()
        .filter(family -> name.startsWith(family.getKey()))
        .map(family -> ", which needs " + family.getValue())
        .findFirst()
        .orElse("");
  }

  private static boolean passesRingParameters(Syscall call) {
    return call.args().size()
        == switch (call.callName()) {
          case "syz_io_uring_setup" -> 5;
          case "syz_io_uring_complete" -> 2;
          default -> 4;
        };
  }
}
