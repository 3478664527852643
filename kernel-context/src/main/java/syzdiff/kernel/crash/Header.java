package syzdiff.kernel.crash;

import java.util.regex.Pattern;

/**
 * A line that starts a report.
 *
 * @param title where {@code $1} is a group of the pattern and {@code %F} the guilty function
 */
record Header(Pattern pattern, CrashKind kind, Stack stack, String title) {
  static final String FUNCTION = "%F";

  /** Where the report has its stack. */
  enum Stack {
    /** After a "Call Trace:" line. */
    CALL_TRACE,
    /** The first run of frames, with no heading. */
    FIRST_FRAMES,
    /** It need not have one. */
    OPTIONAL
  }
}
