package syzdiff.kernel.config;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the {@code type} and {@code vm} keys, and those beside them that say how to log in. */
final class VmKeys {
  private static final int MAX_VMS = 1024;

  /** Before {{TEMPLATE}} is expanded, which multiplies it. */
  private static final int MAX_ARGUMENTS_LENGTH = 65_536;

  private VmKeys() {}

  static VmConfig read(Section root, Path kernelObj) {
    Section vm = root.section("vm");
    int problemsBefore = root.problems().size();
    String type = root.choice("type", "qemu", "qemu", "isolated", "none");
    boolean knownType = root.problems().size() == problemsBefore;
    VmConfig config =
        switch (type) {
          case "isolated" -> isolated(root, vm);
          case "none" -> external(root, vm);
          default -> qemu(root, vm, kernelObj);
        };
    if (knownType) {
      vm.rejectOtherKeys();
    }
    return config;
  }

  private static VmConfig qemu(Section root, Section vm, Path kernelObj) {
    root.ignore("rpc");
    vm.ignore("apple_smc_osk");
    Optional<VmConfig.Disk> disk = disk(root, vm);
    if (disk.isEmpty()) {
      root.ignore("sshkey", "ssh_user");
      vm.ignore("image_device", "network_device", "snapshot", "initrd");
    }
    String arguments = vm.text("qemu_args", "");
    if (arguments.length() > MAX_ARGUMENTS_LENGTH) {
      vm.problem("qemu_args", "has more than " + MAX_ARGUMENTS_LENGTH + " characters");
    } else if (arguments.contains("{{TEMPLATE}}")) {
      String template = root.existingPath("workdir_template").map(Path::toString).orElse("");
      arguments = arguments.replace("{{TEMPLATE}}", template);
    }
    return new VmConfig.Qemu(
        vm.integer("count", 1, 1, MAX_VMS),
        vm.integer("cpu", 1, 1, 1024),
        vm.integer("mem", disk.isPresent() ? 1024 : memoryFor(kernelObj), 128, 1 << 20),
        vm.text("qemu", "qemu-system-x86_64"),
        Splitter.on(' ').omitEmptyStrings().splitToList(arguments),
        vm.existingPath("kernel"),
        disk.flatMap(unused -> vm.existingPath("initrd")),
        vm.text("cmdline", ""),
        disk,
        Stream.of("efi_code_device", "efi_vars_device")
            .flatMap(key -> vm.existingPath(key).stream())
            .toList(),
        Acceleration.valueOf(
            vm.choice("accel", "auto", "auto", "kvm", "tcg").toUpperCase(Locale.ROOT)));
  }

  /** Kernels with many drivers, or with KMSAN's shadow memory, do not fit in the usual size. */
  private static int memoryFor(Path kernelObj) {
    BuildOptions options = BuildOptions.read(kernelObj);
    int count = options.values().size();
    return options.has("KMSAN") || count > 2500 ? 2048 : count > 1200 ? 1024 : 512;
  }

  private static Optional<VmConfig.Disk> disk(Section root, Section vm) {
    if (root.text("image", "").equals("9p")) {
      root.problem("image", "\"9p\" is not supported; remove the key, as no image is needed");
      return Optional.empty();
    }
    return root.existingPath("image")
        .map(image ->
            new VmConfig.Disk(
                image,
                vm.text("image_device", "hda"),
                vm.flag("snapshot", true),
                vm.text("network_device", "e1000"),
                login(root)));
  }

  private static VmConfig.Login login(Section root) {
    return new VmConfig.Login(root.text("ssh_user", "root"), root.existingPath("sshkey"));
  }

  private static VmConfig isolated(Section root, Section vm) {
    root.ignore("rpc", "image");
    vm.ignore("host", "pstore", "usb_device_num");
    List<HostAndPort> targets = new ArrayList<>();
    for (String target : vm.texts("targets")) {
      try {
        targets.add(HostAndPort.fromString(target).withDefaultPort(22));
      } catch (IllegalArgumentException e) {
        vm.problem("targets", "\"" + target + "\" is not host or host:port");
      }
    }
    if (targets.isEmpty()) {
      vm.problem("targets", "list at least one machine, as host or host:port");
    }
    if (!vm.has("target_dir")) {
      vm.problem("target_dir", "name a directory on the machines for the agent");
    }
    return new VmConfig.Isolated(
        List.copyOf(targets),
        vm.text("target_dir", ""),
        vm.flag("target_reboot", false),
        vm.flag("system_ssh_cfg", false),
        vm.existingPath("startup_script"),
        login(root));
  }

  private static VmConfig external(Section root, Section vm) {
    root.ignore("image", "sshkey", "ssh_user");
    HostAndPort address = root.address("rpc").orElse(HostAndPort.fromParts("127.0.0.1", 0));
    Optional<Path> certificate = vm.existingPath("tls_cert");
    Optional<Path> key = vm.existingPath("tls_key");
    Optional<Path> token = vm.existingPath("token_file");
    if (certificate.isPresent() != key.isPresent()) {
      vm.problem("tls_cert", "give both tls_cert and tls_key, or neither");
    } else if (!VmConfig.External.isLoopback(address) && (key.isEmpty() || token.isEmpty())) {
      root.problem(
          "rpc", address + " is not on loopback, so it needs vm.tls_cert, tls_key and token_file");
    }
    List<Path> consoles = vm.existingPaths("consoles");
    int count = vm.integer("count", Math.max(1, consoles.size()), 1, MAX_VMS);
    if (!consoles.isEmpty() && consoles.size() != count) {
      vm.problem("consoles", "list one file for each of the " + count + " VMs");
    }
    return new VmConfig.External(
        count,
        address,
        certificate.flatMap(c -> key.map(k -> new VmConfig.Tls(c, k))),
        token,
        consoles);
  }
}
