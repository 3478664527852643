package syzdiff.patchfocus.source;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.prog.api.Internal;

/** A kernel's .config. Options are named with their CONFIG_ prefix. */
public record Kconfig(Map<String, String> values) {
  /** Has nothing on. */
  public static final Kconfig EMPTY = new Kconfig(Map.of());

  private static final String PREFIX = "CONFIG_";
  private static final Pattern SETTING =
      Pattern.compile("(CONFIG_\\w++)=(.*+)|# (CONFIG_\\w++) is not set");

  /** The options that are set. Empty if the file is absent. */
  public static Kconfig read(Path file) {
    Kconfig all = parse(SourceTree.read(file), line -> {});
    return new Kconfig(Map.copyOf(Maps.filterKeys(all.values(), all::isOn)));
  }

  /**
   * Reads a .config or a fragment. Options keep the order of their last settings, and one that "is
   * not set" has the value "n".
   *
   * @param onBadLine gets the number of each line that is no setting, comment or blank
   */
  @Internal
  public static Kconfig parse(List<String> lines, IntConsumer onBadLine) {
    SequencedMap<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).strip();
      Matcher setting = SETTING.matcher(line);
      if (setting.matches()) {
        boolean set = setting.group(1) != null;
        values.putLast(setting.group(set ? 1 : 3), set ? setting.group(2) : "n");
      } else if (!line.isEmpty() && !line.startsWith("#")) {
        onBadLine.accept(i + 1);
      }
    }
    return new Kconfig(ImmutableMap.copyOf(values));
  }

  /** The values in the same order, by names that lack the prefix. */
  @Internal
  public Map<String, String> withoutPrefix() {
    return values.entrySet().stream()
        .collect(
            toImmutableMap(each -> each.getKey().substring(PREFIX.length()), Map.Entry::getValue));
  }

  public boolean isOn(String option) {
    return !values.getOrDefault(option, "n").equals("n");
  }

  public boolean isModule(String option) {
    return values.getOrDefault(option, "n").equals("m");
  }
}
