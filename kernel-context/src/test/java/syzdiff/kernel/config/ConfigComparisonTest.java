package syzdiff.kernel.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigComparisonTest {
  @TempDir Path folder;

  @Test
  void aDetectorCountsOnlyIfBaseLacksIt() throws IOException {
    KernelConfig plain = kernel("X86 UBSAN", Map.of());
    KernelConfig checked = kernel("X86 UBSAN KASAN PREEMPTION NEW_DRIVER", Map.of());

    assertThat(ConfigComparison.unequalDetection(plain, checked))
        .containsExactly("only the patched kernel has CONFIG_KASAN, CONFIG_PREEMPTION");
    assertThat(ConfigComparison.unequalDetection(checked, plain)).isEmpty();
  }

  @Test
  void theMachineAndTheSandboxMustBeTheSame() throws IOException {
    KernelConfig base = kernel("X86", Map.of("vm", Map.of("cpu", 1, "cmdline", "kasan=off a=1")));
    KernelConfig patched =
        kernel(
            "X86", Map.of("sandbox", "setuid", "vm", Map.of("cpu", 2, "qemu_args", "-accel tcg")));

    assertThat(String.join("\n", ConfigComparison.unequalDetection(base, patched)))
        .contains("vm.cpu (base: 1, patched: 2)", "vm.qemu_args", "[kasan=off]", "sandbox");
  }

  @Test
  void whatDoesNotBearOnDetectionMayDiffer() throws IOException {
    KernelConfig base = kernel("X86", Map.of("vm", Map.of("count", 1)));
    KernelConfig patched = kernel("X86", Map.of("vm", Map.of("count", 4, "cmdline", "lamp.on=1")));

    assertThat(ConfigComparison.unequalDetection(base, patched)).isEmpty();
  }

  @Test
  void aFilterCountsOnlyIfItHidesMoreOnBase() throws IOException {
    KernelConfig open = kernel("X86", Map.of());
    for (String key : List.of("suppressions", "ignores", "interests")) {
      KernelConfig filtered = kernel("X86", Map.of(key, List.of("lamp")));

      assertThat(ConfigComparison.unequalDetection(filtered, open))
          .singleElement()
          .asString()
          .contains(key);
      assertThat(ConfigComparison.unequalDetection(open, filtered)).isEmpty();
    }
  }

  private KernelConfig kernel(String options, Map<String, ?> keys) throws IOException {
    Path obj = Files.createTempDirectory(folder, "obj");
    Files.write(
        obj.resolve(".config"),
        Stream.of(options.split(" ")).map(o -> "CONFIG_" + o + "=y").toList());
    Map<String, Object> all = new HashMap<>(keys);
    all.put("kernel_obj", obj.toString());
    return ConfigReader.of(obj.resolve("k.cfg"), all);
  }
}
