package syzdiff.describe.drivers;

import syzdiff.prog.encoding.BundledText;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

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
