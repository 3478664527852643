package syzdiff.kernel.vm.qemu;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import syzdiff.prog.api.Internal;

/** QEMU's device models that a review adds for a driver. */
@Internal
public final class QemuDevices {
  private static final String MARK = ",id=syz-diff-driver";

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
        .mapToObj(i -> "-device " + models.get(i) + MARK + i)
        .collect(Collectors.joining(" "));
  }

  /** The arguments, without those that {@link #arguments} gave. */
  static String without(List<String> arguments) {
    return String.join(" ", arguments).replaceAll("-device \\S+" + MARK + "\\d+", "");
  }
}
