package syzdiff.describe.settings;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.describe.handlers.HandlerTrace;

/** The texts that are worth writing to a file, from its limits and from its handler's source. */
final class SettingValues {
  /** Beside the limits of C's types: the widths at which a shift stops being defined. */
  private static final List<Long> EDGES =
      List.of(
          0L,
          1L,
          -1L,
          2L,
          31L,
          32L,
          64L,
          255L,
          256L,
          65535L,
          65536L,
          0x7fffffffL,
          -0x80000000L,
          0xffffffffL,
          Long.MAX_VALUE);

  private static final Pattern CONVERSION =
      Pattern.compile("%\\*?\\d*[hlLz]*(\\[[^\\]]*\\]|[a-zA-Z])");
  private static final int MAX_WORDS = 16;

  private SettingValues() {}

  /** The extremes that are accepted, what lies between them, and then one beyond each. */
  static List<String> between(long min, long max, long count) {
    Stream<Long> inside = EDGES.stream().filter(value -> value > min && value < max);
    Stream<Long> outside = Stream.of(min - 1, max + 1);
    return Stream.of(Stream.of(max, min), inside, outside)
        .flatMap(values -> values)
        .distinct()
        .map(value ->
            String.join(" ", Collections.nCopies(Math.clamp(count, 1, 8), value.toString())))
        .toList();
  }

  /** {@code handler} is null if the file has none that can be read. */
  static List<String> of(@Nullable HandlerTrace handler) {
    List<String> values = new ArrayList<>();
    if (handler != null) {
      for (String word : handler.words().stream().limit(MAX_WORDS).toList()) {
        for (String number : List.of("1", "0", "-1", "2147483647")) {
          values.add(
              CONVERSION
                  .matcher(word.replace("\\n", "").replace("\\t", " "))
                  .replaceAll(each -> each.group().matches(".*[sc\\]]") ? "lo" : number));
        }
      }
      for (long limit : handler.argument("count").bounds()) {
        if (limit > 1 && limit <= 4096) {
          Stream.of(limit - 1, limit, limit + 1).forEach(n -> values.add("1".repeat(n.intValue())));
        }
      }
    }
    EDGES.forEach(value -> values.add(value.toString()));
    values.addAll(List.of("18446744073709551615", "on", "lo", "0-1", "1 1", "a".repeat(64), "\n"));
    return values.stream().filter(value -> !value.isEmpty()).distinct().toList();
  }
}
