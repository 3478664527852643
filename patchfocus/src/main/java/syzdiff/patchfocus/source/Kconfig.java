package syzdiff.patchfocus.source;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** A kernel's .config. Options are named with their CONFIG_ prefix. */
public record Kconfig(Map<String, String> values) {
  /** Has nothing on. */
  public static final Kconfig EMPTY = new Kconfig(Map.of());

  /** Empty if the file is absent. */
  public static Kconfig read(Path file) {
    Map<String, String> values = new HashMap<>();
    for (String line : SourceTree.read(file)) {
      int equals = line.indexOf('=');
      if (line.startsWith("CONFIG_") && equals > 0) {
        values.put(line.substring(0, equals), line.substring(equals + 1).strip());
      }
    }
    return new Kconfig(Map.copyOf(values));
  }

  public boolean isOn(String option) {
    return !values.getOrDefault(option, "n").equals("n");
  }

  public boolean isModule(String option) {
    return values.getOrDefault(option, "n").equals("m");
  }
}
