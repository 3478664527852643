package syzdiff.kernel.config;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.Collectors;
import syzdiff.prog.api.Internal;

/** Finds differences between two configs that could be mistaken for the effect of the patch. */
public final class ConfigComparison {
  private static final int OPTIONS_SHOWN = 8;

  private ConfigComparison() {}

  public static List<String> warnings(KernelConfig base, KernelConfig patched) {
    List<String> warnings = new ArrayList<>();
    Map<String, Object> baseSettings = settings(base);
    settings(patched)
        .forEach((key, value) -> {
          Object other = baseSettings.get(key);
          if (other != null && !other.equals(value)) {
            warnings.add(
                "the configs differ in %s (base: %s, patched: %s), which can pass for an effect of the patch"
                    .formatted(key, brief(other), brief(value)));
          }
        });
    List<String> options = differingOptions(base, patched);
    if (!options.isEmpty()) {
      warnings.add(
          "the kernels' .config files differ in %d option(s): %s%s"
              .formatted(
                  options.size(),
                  options.stream().limit(OPTIONS_SHOWN).collect(Collectors.joining(", ")),
                  options.size() > OPTIONS_SHOWN ? ", ..." : ""));
    }
    if (base.kernelObj().equals(patched.kernelObj())) {
      warnings.add("both configs have the same kernel_obj, " + base.kernelObj());
    }
    return warnings;
  }

  /**
   * One phrase for each way in which the patched side could show a bug that base has too, but
   * cannot show. A crash is no evidence against the patch while there is any.
   */
  @Internal
  public static List<String> unequalDetection(KernelConfig base, KernelConfig patched) {
    return DetectionGaps.between(base, patched);
  }

  /** Whether both kernels get the same machine, command line and disk. */
  public static boolean bootAlike(KernelConfig base, KernelConfig patched) {
    return Maps.difference(machine(base), machine(patched)).entriesDiffering().isEmpty();
  }

  private static String brief(Object value) {
    return Ascii.truncate(value.toString(), 60, "...");
  }

  private static Map<String, Object> settings(KernelConfig config) {
    Map<String, Object> settings = machine(config);
    settings.put("sandbox", config.environment().sandbox().name().toLowerCase(Locale.ROOT));
    settings.put("procs", config.environment().procs());
    settings.put("syzkaller", Objects.toString(config.descriptions().syzkaller(), "none"));
    settings.put("enable_syscalls", new TreeSet<>(config.calls().enable()));
    settings.put("disable_syscalls", new TreeSet<>(config.calls().disable()));
    settings.put("suppressions, ignores or interests", config.crashFilters());
    return settings;
  }

  private static Map<String, Object> machine(KernelConfig config) {
    Map<String, Object> settings = new LinkedHashMap<>();
    settings.put("type", config.vm().type());
    if (config.vm() instanceof VmConfig.Qemu qemu) {
      settings.put("vm.cpu", qemu.cpus());
      settings.put("vm.mem", qemu.memoryMib());
      settings.put("vm.cmdline", "\"" + qemu.commandLine() + "\"");
      settings.put("vm.qemu_args", "\"" + String.join(" ", qemu.arguments()) + "\"");
      // A kernel that is inside its image forces the images to differ.
      if (qemu.bootImage(config.kernelObj()).isPresent()) {
        settings.put("image", qemu.disk().map(disk -> disk.image().toString()).orElse("none"));
      }
    }
    return settings;
  }

  private static List<String> differingOptions(KernelConfig base, KernelConfig patched) {
    BuildOptions a = BuildOptions.read(base.kernelObj());
    BuildOptions b = BuildOptions.read(patched.kernelObj());
    if (!a.known() || !b.known()) {
      return List.of();
    }
    return Sets.union(a.values().keySet(), b.values().keySet()).stream()
        .filter(name -> !name.startsWith("LOCALVERSION"))
        .filter(name -> !Objects.equals(a.values().get(name), b.values().get(name)))
        .sorted()
        .map(name -> "CONFIG_" + name)
        .toList();
  }
}
