package syzdiff.kernel.build;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.kernel.kconfig.KconfigRules;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.patchfocus.source.Kconfig;
import syzdiff.patchfocus.source.SourceTree;

/**
 * Names the options that lead to a file's code. It compiles without them, but no program could run
 * it: a qdisc needs a link, a library a user, and a subsystem some device.
 */
final class ReachOptions {
  /** Drivers that need no hardware. */
  private static final Pattern VIRTUAL_DEVICE =
      Pattern.compile(".*(_DUMMY|SIM|_SIMULATOR|_LOOPBACK|_MOCKUP|_VIRTUAL|_FAKE\\w*)");

  /** What only prints, tests or slows, and what switches features off. */
  private static final Pattern NO_WAY_IN =
      Pattern.compile(
          ".*(DEBUG|DBG|VERIFY|CHECK|TEST|KUNIT|TRAC|FAULT_INJ|STATS|DISABLE|DEPRECATED|_NO_).*");

  /** More would be drivers of one kind, and not the features of one module. */
  private static final int MAX_PARTS = 12;

  private static final int MAX_DEVICES = 2;

  /** Starts a key of the table that names an option, and not paths. */
  private static final String BUS = "@";

  private final Map<String, List<String>> table = new LinkedHashMap<>();
  private final SourceTree source;
  private final KconfigRules rules;
  private final KernelConfiguration start;

  /**
   * @param start the config as it was asked for
   */
  ReachOptions(SourceTree source, KconfigRules rules, KernelConfiguration start)
      throws IOException {
    this.source = source;
    this.rules = rules;
    this.start = start;
    for (String line :
        Resources.readLines(Resources.getResource(ReachOptions.class, "reach.txt"), UTF_8)) {
      List<String> words = Splitter.on(' ').omitEmptyStrings().splitToList(line);
      if (!words.isEmpty() && !line.startsWith("#")) {
        table.put(words.getFirst(), words.subList(1, words.size()));
      }
    }
  }

  /** Those that are off in {@code current}, a whole config, and that could be turned on. */
  Set<String> of(String file, KernelConfiguration current) {
    Set<String> options = new LinkedHashSet<>();
    List<String> all = ownOptions(file);
    table.forEach((key, wanted) -> {
      boolean matches =
          key.startsWith(BUS)
              ? !Collections.disjoint(rules.dependents(key.substring(BUS.length())), all)
              : Pattern.compile(key).matcher(file).lookingAt();
      if (matches) {
        options.addAll(wanted);
      }
    });
    List<String> own = all.stream().filter(option -> !start.isBuiltIn(option)).toList();
    if (!own.isEmpty()) {
      // These are guesses, and not worth compiling the whole tree again.
      Stream.of(
              otherParts(file),
              virtualDevices(own.getLast()),
              file.startsWith("lib/")
                  ? user(own.getLast(), current).stream()
                  : Stream.<String>empty())
          .flatMap(guesses -> guesses)
          .filter(option -> !NO_WAY_IN.matcher(option).matches())
          .filter(option -> rules.isCheap(option, own, current))
          .forEach(options::add);
    }
    options.removeIf(option -> !canTurnOn(option, current));
    return options;
  }

  /** The options that are off, and that build a file. */
  List<String> toBuild(String file, KernelConfiguration current) {
    return ownOptions(file).stream().filter(option -> canTurnOn(option, current)).toList();
  }

  private List<String> ownOptions(String file) {
    return source.buildOptions(file, Kconfig.EMPTY).stream()
        .map(option -> option.substring("CONFIG_".length()))
        .toList();
  }

  private boolean canTurnOn(String option, KernelConfiguration current) {
    return rules.toEnable(option, current).filter(set -> !set.isEmpty()).isPresent();
  }

  /** The optional files of the same module, such as its netlink or sysfs interface. */
  private Stream<String> otherParts(String file) {
    int cut = file.lastIndexOf('/') + 1;
    String makefile = source.text(file.substring(0, cut) + "Makefile").replace("\\\n", " ");
    String object = file.substring(cut).replaceFirst("\\.c$", ".o");
    List<String> parts =
        Pattern.compile(
                "(?m)^(?!obj-|lib-)([\\w-]+)-(?:y|objs|\\$\\S+?)\\s*[:+]?=(?:.*\\s)?"
                    + Pattern.quote(object))
            .matcher(makefile)
            .results()
            .flatMap(module ->
                Pattern.compile(
                        "(?m)^" + Pattern.quote(module.group(1)) + "-\\$\\(CONFIG_(\\w+)\\)")
                    .matcher(makefile)
                    .results())
            .map(part -> part.group(1))
            .filter(rules::hasPrompt)
            .distinct()
            .toList();
    return parts.size() <= MAX_PARTS ? parts.stream() : Stream.empty();
  }

  private Stream<String> virtualDevices(String subsystem) {
    List<String> devices =
        rules.dependents(subsystem).stream()
            .filter(option -> VIRTUAL_DEVICE.matcher(option).matches())
            .toList();
    // Many would mean that the option is a bus or a menu, and not what the devices are for.
    return devices.size() <= MAX_DEVICES ? devices.stream() : Stream.empty();
  }

  /** The option that takes least to turn on among those that select a library. */
  private Optional<String> user(String library, KernelConfiguration current) {
    return rules.selectors(library).stream()
        .filter(option -> rules.hasPrompt(option) && !NO_WAY_IN.matcher(option).matches())
        .min(Comparator.comparingInt(option -> rules.cost(option, current)));
  }
}
