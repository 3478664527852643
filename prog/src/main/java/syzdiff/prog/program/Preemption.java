package syzdiff.prog.program;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.prog.api.Internal;

/**
 * Where a call is stopped in the kernel, so that the calls after it run in its midst.
 *
 * @param function with {@code file} and {@code line}, the place in the source
 * @param symbol with {@code offset}, the instruction in the kernel that it was found on
 */
@Internal
public record Preemption(String function, String file, int line, String symbol, int offset) {
  private static final Pattern TEXT =
      Pattern.compile("(\\w++) ([\\w./+-]++):(\\d{1,9}) ([\\w.]++)\\+0x(\\p{XDigit}{1,7})");

  /** The opposite of {@link #text}. */
  public static Optional<Preemption> parse(String text) {
    Matcher parts = TEXT.matcher(text);
    return parts.matches()
        ? Optional.of(
            new Preemption(
                parts.group(1),
                parts.group(2),
                Integer.parseInt(parts.group(3)),
                parts.group(4),
                Integer.parseInt(parts.group(5), 16)))
        : Optional.empty();
  }

  public String text() {
    return "%s %s:%d %s+0x%x".formatted(function, file, line, symbol, offset);
  }

  /** For people. */
  public String place() {
    return "%s (%s:%d)".formatted(function, file, line);
  }
}
