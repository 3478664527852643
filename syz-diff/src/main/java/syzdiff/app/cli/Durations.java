package syzdiff.app.cli;

import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** Reads durations as Go writes them, such as {@code 1h30m}. A bare number is seconds. */
public final class Durations {
  private static final Pattern PART = Pattern.compile("\\G(\\d{1,9}(?:\\.\\d{1,9})?)(ms|h|m|s|$)");
  private static final Map<String, Integer> MILLIS =
      Map.of("h", 3_600_000, "m", 60_000, "s", 1000, "ms", 1);

  private Durations() {}

  public static Duration parse(String text) {
    Matcher part = PART.matcher(text);
    double millis = 0;
    int end = 0;
    while (part.find()) {
      millis += Double.parseDouble(part.group(1)) * MILLIS.getOrDefault(part.group(2), 1000);
      end = part.end();
    }
    if (end < text.length() || millis < 1) {
      throw new TypeConversionException(
          "'" + text + "' is not a positive duration such as 90s, 10m or 1h30m");
    }
    return Duration.ofMillis((long) millis);
  }
}
