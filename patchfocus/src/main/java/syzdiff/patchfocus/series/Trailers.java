package syzdiff.patchfocus.series;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.prog.api.Internal;

/** Reads the trailers with which an author tells syz-diff what a patch is meant to change. */
@Internal
public final class Trailers {
  /** {@code git log} indents a message by four spaces. */
  private static final Pattern BEHAVIOUR_CHANGE =
      Pattern.compile("(?i)(?: {4})?Behaviou?r-change:[ \t]{0,20}(\\S.{0,300})");

  private static final int MAX_TRAILERS = 100;

  private Trailers() {}

  /** The values of the {@code Behaviour-change:} lines of a commit message. A diff may follow. */
  public static List<String> behaviourChanges(String message) {
    return message
        .lines()
        .map(String::stripTrailing)
        .takeWhile(
            line -> !line.equals("---") && !line.startsWith("diff ") && !line.startsWith("--- "))
        .map(BEHAVIOUR_CHANGE::matcher)
        .filter(Matcher::matches)
        .map(trailer -> trailer.group(1))
        .limit(MAX_TRAILERS)
        .toList();
  }
}
