package syzdiff.kernel.crash;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A panic of Rust code prints its place and its message, and then calls {@code BUG()}. */
final class RustPanics {
  static final String HEADER = "rust_kernel: panicked at ";

  /** Stands for the message in a title. */
  static final String MESSAGE = "%M";

  /** It leaves room in a title for the function, whose name is long in Rust. */
  private static final int MAX_MESSAGE_LENGTH = 50;

  /** Until Rust 1.73, the message came first, in quotes. */
  private static final Pattern QUOTED = Pattern.compile(HEADER + "'(.*)', ");

  private RustPanics() {}

  /** Whether a line that looks like a header is the {@code BUG()} of the panic before it. */
  static boolean continues(ConsoleLine first, ConsoleLine line) {
    return first.message().startsWith(HEADER) && line.message().startsWith("kernel BUG at ");
  }

  /** The start of the message. What follows a colon is the values that failed. */
  static String message(List<ConsoleLine> body) {
    Matcher quoted = QUOTED.matcher(body.getFirst().message());
    String text =
        quoted.lookingAt() ? quoted.group(1) : body.size() > 1 ? body.get(1).message() : "";
    if (text.isEmpty() || text.startsWith("-----") || text.startsWith("kernel BUG at ")) {
      return "Rust panic";
    }
    return Splitter.on(": ").split(text).iterator().next();
  }

  static String shortened(String message) {
    return Ascii.truncate(message, MAX_MESSAGE_LENGTH, "");
  }
}
