package syzdiff.describe.drivers;

import com.google.common.base.Splitter;
import java.util.List;
import syzdiff.prog.encoding.BundledText;

/** Reads this package's resource files. */
final class DriverResources {
  private DriverResources() {}

  static String text(String name) {
    return BundledText.of(DriverResources.class, name);
  }

  /** The fields of each line that is no comment. */
  static List<List<String>> rows(String name) {
    return text(name)
        .lines()
        .filter(line -> !line.startsWith("#"))
        .map(Splitter.on('\t')::splitToList)
        .toList();
  }
}
