package syzdiff.kernel.vm.qemu;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import syzdiff.prog.api.Internal;

/** QEMU's device models that a review adds for a driver. */
@Internal
public final class QemuDevices {
  private static final String MARK = ",id=syz-diff-driver";

  /** The disk of a model that asks for it: it reads as zeros, and forgets what is written. */
  private static final String DISK_ID = "syz-diff-disk";

  private static final String DISK = "if=none,id=" + DISK_ID + ",driver=null-co,read-zeroes=on";

  /** QEMU neither saves nor loads the state of a VM that has this model. */
  private static final Pattern UNSAVABLE =
      Pattern.compile("-drive " + DISK + " -device (nvme,\\S*" + MARK + "\\d+)");

  private static final String BRIDGE_ID = "syz-diff-bridge";

  private QemuDevices() {}

  /**
   * The arguments for those of the models that this QEMU has. None has a back end, so a network
   * card is connected to nothing.
   *
   * @param models each as it follows {@code -device}
   */
  public static String arguments(String qemu, List<String> models)
      throws IOException, InterruptedException {
    Process process = new ProcessBuilder(qemu, "-device", "help").redirectErrorStream(true).start();
    String known = new String(process.getInputStream().readAllBytes(), UTF_8);
    process.waitFor();
    return IntStream.range(0, models.size())
        .filter(i -> known.contains("name \"" + models.get(i).replaceFirst(",.*", "") + "\""))
        .mapToObj(i ->
            (models.get(i).contains(DISK_ID) ? "-drive " + DISK + " " : "")
                + "-device "
                + models.get(i)
                + MARK
                + i)
        .collect(Collectors.joining(" "));
  }

  /** The arguments, without those that {@link #arguments} gave. */
  static String without(List<String> arguments) {
    return String.join(" ", arguments)
        .replaceAll("-drive " + DISK + "|-device \\S+" + MARK + "\\d+", "");
  }

  /** The arguments, with an empty bridge in place of a model that QEMU cannot save. */
  static List<String> savable(List<String> arguments) {
    String bridge = "-device pci-bridge,id=" + BRIDGE_ID + ",chassis_nr=200,shpc=on";
    return Splitter.on(' ')
        .omitEmptyStrings()
        .splitToList(UNSAVABLE.matcher(String.join(" ", arguments)).replaceFirst(bridge));
  }

  /** The monitor commands that plug that model into the bridge, once the state is saved. */
  static List<String> hotplugCommands(List<String> arguments) {
    Matcher model = UNSAVABLE.matcher(String.join(" ", arguments));
    return model.find()
        ? List.of(
            "drive_add 0 " + DISK, "device_add " + model.group(1) + ",bus=" + BRIDGE_ID + ",addr=1")
        : List.of();
  }
}
