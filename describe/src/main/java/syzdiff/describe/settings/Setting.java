package syzdiff.describe.settings;

import java.util.List;

/**
 * One file.
 *
 * @param patterns the places where it may be, the likeliest first
 * @param values the texts to write, the most promising first; none if it is read-only
 * @param directory a configfs item that must be made first, or empty
 * @param distance from the change, as in {@link Leads}
 * @param isNew whether the patch adds it
 */
record Setting(
    String name,
    List<String> patterns,
    List<String> values,
    String directory,
    int distance,
    boolean isNew) {
  Setting(String name, List<String> patterns, List<String> values, String directory, int distance) {
    this(name, patterns, values, directory, distance, false);
  }

  Setting asNew() {
    return new Setting(name, patterns, values, directory, distance, true);
  }

  boolean isSysctl() {
    return patterns.getFirst().startsWith("/proc/sys/");
  }
}
