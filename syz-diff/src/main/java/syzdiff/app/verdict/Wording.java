package syzdiff.app.verdict;

import com.google.common.collect.Iterables;
import java.util.List;
import syzdiff.app.result.Reason;

/** Makes the sentences of reasons. */
final class Wording {
  /** A sentence names this many things, and counts the rest. */
  private static final int MAX_NAMED = 3;

  private Wording() {}

  static String sentence(String text) {
    return Character.toUpperCase(text.charAt(0))
        + text.substring(1)
        + (text.endsWith(".") ? "" : ".");
  }

  /** An error's message stays as it is, since it may start with a path. */
  static Reason finish(Reason reason) {
    return reason.kind() == Reason.Kind.FAILURE
        ? reason
        : new Reason(reason.kind(), sentence(reason.text()), reason.advice());
  }

  static String some(List<String> names) {
    String named = String.join(", ", Iterables.limit(names, MAX_NAMED));
    return names.size() > MAX_NAMED
        ? named + " and " + (names.size() - MAX_NAMED) + " more"
        : named;
  }

  static String quoted(List<String> titles) {
    String first = '"' + titles.getFirst() + '"';
    return titles.size() == 1 ? first : first + " and " + (titles.size() - 1) + " more";
  }
}
