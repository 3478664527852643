package syzdiff.kernel.crash;

import java.util.List;

/**
 * One crash.
 *
 * @param altTitles other titles that the same bug may get
 * @param corrupted the report was cut or garbled, so its title and stack are doubtful
 * @param frames the crashing stack, innermost first, without the code that printed it
 * @param text the report's own lines, without timestamps and other CPUs' output
 */
public record Report(
    String title,
    List<String> altTitles,
    CrashKind kind,
    boolean corrupted,
    List<Frame> frames,
    String text) {
  static final String TOUCHED_MARK = " [patched]";

  public Report {
    altTitles = List.copyOf(altTitles);
    frames = List.copyOf(frames);
  }

  /** A crash that only the host saw: a lost connection, silence, or a failure of the agent. */
  public static Report synthetic(CrashKind kind, String title, String text) {
    return new Report(Titles.clean(title), List.of(), kind, false, List.of(), text);
  }

  /**
   * Whether changed code is on any stack of a symbolised report: the crashing one, or another such
   * as where the object was freed or where the other lock was taken.
   */
  public boolean runsThroughPatch() {
    return frames.stream().anyMatch(Frame::touched) || text.contains(TOUCHED_MARK + "\n");
  }
}
