package syzdiff.kernel.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The options that a kernel was built with, from the {@code .config} in its build directory. */
public record BuildOptions(Map<String, String> values) {
  private static final Pattern LINE = Pattern.compile("CONFIG_(\\w+)=(.*)");

  /** Reads them. A missing or unreadable file gives options that are not {@link #known}. */
  public static BuildOptions read(Path kernelObj) {
    try (Stream<String> lines = Files.lines(kernelObj.resolve(".config"), ISO_8859_1)) {
      return new BuildOptions(
          lines
              .map(LINE::matcher)
              .filter(Matcher::matches)
              .collect(
                  Collectors.toUnmodifiableMap(m -> m.group(1), m -> m.group(2), (a, b) -> b)));
    } catch (IOException | UncheckedIOException e) {
      return new BuildOptions(Map.of());
    }
  }

  public boolean known() {
    return !values.isEmpty();
  }

  /** Whether the option, named without {@code CONFIG_}, is built in. */
  public boolean has(String option) {
    return "y".equals(values.get(option));
  }

  /** Whether the option is known not to be built in. */
  public boolean lacks(String option) {
    return known() && !has(option);
  }
}
