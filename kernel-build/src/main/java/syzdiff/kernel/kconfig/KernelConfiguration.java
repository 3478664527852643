package syzdiff.kernel.kconfig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.IntConsumer;
import syzdiff.patchfocus.source.Kconfig;
import syzdiff.prog.api.Internal;
import syzdiff.prog.encoding.BundledText;
import syzdiff.prog.error.UserException;

/**
 * A kernel's build options.
 *
 * @param options values by name without {@code CONFIG_}; "n" for one that is not set. In order,
 *     because of the members of a choice the last one wins.
 * @param fragment whether they are to be merged over {@code make tinyconfig}
 */
public record KernelConfiguration(Map<String, String> options, boolean fragment) {
  /** Ten times the size of {@code make allyesconfig}'s. */
  private static final long MAX_BYTES = 4 << 20;

  /** Kconfig writes this option, which has no prompt, into every whole x86 config. */
  private static final String IN_EVERY_WHOLE_CONFIG = "X86";

  public KernelConfiguration {
    options = ImmutableMap.copyOf(options);
  }

  /** Small and quick to build and boot: the core subsystems, with KCOV and KASAN. */
  public static KernelConfiguration lean() {
    return bundled("lean.config");
  }

  /** The lean config with UBSAN, lockdep, atomic-sleep and list checks, and KUnit. */
  public static KernelConfiguration review() {
    return lean().with(bundled("review.config").options());
  }

  static KernelConfiguration forFuzzing() {
    return bundled("fuzzing.config");
  }

  /** This configuration with kmemleak. */
  public KernelConfiguration withLeakChecks() {
    return with(bundled("leaks.config").options());
  }

  /** This configuration with the buses that fake devices sit on, and the detectors for drivers. */
  @Internal
  public KernelConfiguration withDriverSupport() {
    return with(bundled("drivers.config").options());
  }

  /** The options that must change before this kernel can be fuzzed; pass them to {@link #with}. */
  public Map<String, String> missingForFuzzing() {
    Map<String, String> missing = new LinkedHashMap<>(forFuzzing().options());
    missing.entrySet().removeIf(needed -> value(needed.getKey()).equals(needed.getValue()));
    if (options.keySet().stream()
        .noneMatch(o -> o.startsWith("DEBUG_INFO_DWARF") && isBuiltIn(o))) {
      missing.put("DEBUG_INFO_DWARF_TOOLCHAIN_DEFAULT", "y");
    }
    if (fragment && options.keySet().stream().noneMatch(option -> option.startsWith("PREEMPT"))) {
      // Else tinyconfig would choose, and races cannot be forced without preemption.
      missing.put("PREEMPT_NONE", "n");
      missing.put("PREEMPT", "y");
    }
    return missing;
  }

  /** Reads a whole {@code .config} or a fragment, and tells which it is. */
  public static KernelConfiguration read(Path file) {
    try {
      if (Files.size(file) > MAX_BYTES) {
        throw new UserException(file + " is over 4 MiB, too large for a kernel config.");
      }
      return parse(file.toString(), new String(Files.readAllBytes(file), UTF_8));
    } catch (IOException e) {
      throw new UserException("cannot read the kernel config " + file + ": " + e, e);
    }
  }

  /** As {@link #read}; {@code name} stands for the text in messages. */
  public static KernelConfiguration parse(String name, String text) {
    IntConsumer refuse =
        line -> {
          throw new UserException(
              "%s:%d: expected CONFIG_NAME=value or a comment. Pass a .config or a fragment of one."
                  .formatted(name, line));
        };
    Map<String, String> options = Kconfig.parse(text.lines().toList(), refuse).withoutPrefix();
    if (options.isEmpty()) {
      throw new UserException(name + " sets no option. Pass a .config or a fragment of one.");
    }
    return new KernelConfiguration(options, !options.containsKey(IN_EVERY_WHOLE_CONFIG));
  }

  private static KernelConfiguration bundled(String name) {
    return parse(name, BundledText.of(KernelConfiguration.class, name));
  }

  /** An option's value; "n" if it is absent. */
  public String value(String option) {
    return options.getOrDefault(option, "n");
  }

  public boolean isBuiltIn(String option) {
    return value(option).equals("y");
  }

  /** This configuration with other values for some options. */
  public KernelConfiguration with(Map<String, String> changes) {
    SequencedMap<String, String> merged = new LinkedHashMap<>(options);
    changes.forEach(merged::putLast);
    return new KernelConfiguration(merged, fragment);
  }

  /** How many options the two set differently, or only one of them sets. */
  public int distanceTo(KernelConfiguration other) {
    var difference = Maps.difference(options, other.options);
    return difference.entriesDiffering().size()
        + difference.entriesOnlyOnLeft().size()
        + difference.entriesOnlyOnRight().size();
  }

  /** In the form of {@code .config}, with no comments. */
  public String text() {
    StringBuilder text = new StringBuilder();
    options.forEach((name, value) ->
        text.append(
            value.equals("n")
                ? "# CONFIG_" + name + " is not set\n"
                : "CONFIG_" + name + "=" + value + "\n"));
    return text.toString();
  }
}
