package syzdiff.kernel.crash;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A code address as the kernel prints it: {@code symbol+0xoffset/0xsize}.
 *
 * @param exact it is the address of an instruction that trapped, not a return address
 * @param inModule the name of a module follows it
 */
record PrintedFrame(String symbol, long offset, long size, boolean exact, boolean inModule) {
  static final String ADDRESS = "([A-Za-z_][\\w.]*+)\\+0x(\\p{XDigit}{1,8})/0x(\\p{XDigit}{1,8})";

  /** Guesses of the unwinder start with a question mark, and so do not match. */
  private static final Pattern STACK_LINE =
      Pattern.compile("\\s*+(RIP: 0010:)?(?:\\[<\\p{XDigit}++>\\] )*+" + ADDRESS + "(?: .*)?");

  private static final Pattern ANYWHERE = Pattern.compile("(?<![\\w.])()" + ADDRESS);

  /** It may have a build id after its name. */
  private static final Pattern MODULE = Pattern.compile(" \\[\\w++(?: \\p{XDigit}++)?\\]");

  /** The frame of a line that belongs to a stack. */
  static Optional<PrintedFrame> ofStackLine(String text) {
    Matcher match = STACK_LINE.matcher(text);
    return match.matches()
        ? Optional.of(of(text, match, match.group(1) != null))
        : Optional.empty();
  }

  /** The first address that a line mentions. */
  static Optional<PrintedFrame> within(String text) {
    Matcher match = ANYWHERE.matcher(text);
    boolean exact = text.contains("RIP: ") || text.contains("WARNING: ");
    return match.find() ? Optional.of(of(text, match, exact)) : Optional.empty();
  }

  private static PrintedFrame of(String text, Matcher match, boolean exact) {
    return new PrintedFrame(
        match.group(2),
        Long.parseLong(match.group(3), 16),
        Long.parseLong(match.group(4), 16),
        exact,
        MODULE.matcher(text).region(match.end(4), text.length()).lookingAt());
  }

  Frame frame() {
    return Frame.of(Functions.withoutSuffix(symbol), offset);
  }
}
