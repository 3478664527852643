package syzdiff.app.cli;

import com.google.common.collect.Range;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import syzdiff.app.review.GuestSettings;
import syzdiff.kernel.vm.Executables;
import syzdiff.prog.error.UserException;

/** The options of a review that stand for keys of a config. */
final class GuestOptions {
  /** The range of {@code vm.mem}. */
  private static final Range<Integer> MEMORY_MIB = Range.closed(128, 1 << 20);

  @Option(
      names = "-mem",
      paramLabel = "MIB",
      description = "Memory of each VM. The default goes by the kernel's size.")
  @Nullable Integer memory;

  @Option(
      names = "-cmdline",
      paramLabel = "TEXT",
      description = "Add this to the kernels' command line.")
  @Nullable String commandLine;

  @Option(names = "-qemu", paramLabel = "PROGRAM", description = "In place of qemu-system-x86_64.")
  @Nullable String qemu;

  @Option(
      names = "-qemu-args",
      paramLabel = "TEXT",
      description = "Add this to QEMU's command line.")
  @Nullable String qemuArguments;

  @Option(
      names = "-enable-syscalls",
      split = ",",
      paramLabel = "CALL",
      description = "Fuzz only these calls, such as pipe,read,fcntl*.")
  List<String> enabled = new ArrayList<>();

  @Option(
      names = "-disable-syscalls",
      split = ",",
      paramLabel = "CALL",
      description = "Never make these calls.")
  List<String> disabled = new ArrayList<>();

  /** Refuses now what would otherwise fail only after both kernels are built. */
  GuestSettings settings(AccelOption accel) {
    if (memory != null && !MEMORY_MIB.contains(memory)) {
      throw new UserException(
          "-mem is in MiB, from %d to %d"
              .formatted(MEMORY_MIB.lowerEndpoint(), MEMORY_MIB.upperEndpoint()));
    }
    if (qemu != null && Executables.find(qemu).isEmpty()) {
      throw new UserException("-qemu names " + qemu + ", which is no program");
    }
    Map<String, Object> vm = new TreeMap<>();
    Optional.ofNullable(memory).ifPresent(value -> vm.put("mem", value));
    Optional.ofNullable(commandLine).ifPresent(value -> vm.put("cmdline", value));
    Optional.ofNullable(qemu)
        .ifPresent(value ->
            vm.put(
                "qemu", value.contains("/") ? Path.of(value).toAbsolutePath().toString() : value));
    Optional.ofNullable(qemuArguments).ifPresent(value -> vm.put("qemu_args", value));
    Optional.ofNullable(accel.choice).ifPresent(value -> vm.put("accel", value.label()));
    return new GuestSettings(vm, enabled, disabled);
  }
}
