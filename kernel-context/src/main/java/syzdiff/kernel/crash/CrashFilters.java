package syzdiff.kernel.crash;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.List;
import syzdiff.prog.error.UserException;

/**
 * A config's lists of unanchored RE2 expressions.
 *
 * @param suppressions a crash is dropped when its console output matches one
 * @param ignores a console line that matches one starts no report
 * @param interests if any, a crash is dropped unless a title or a file on its stack matches one
 */
public record CrashFilters(
    List<String> suppressions, List<String> ignores, List<String> interests) {
  public static final CrashFilters NONE = new CrashFilters(List.of(), List.of(), List.of());

  public CrashFilters {
    suppressions = checked("suppressions", suppressions);
    ignores = checked("ignores", ignores);
    interests = checked("interests", interests);
  }

  private static List<String> checked(String key, List<String> expressions) {
    for (String expression : expressions) {
      try {
        Pattern.compile(expression);
      } catch (PatternSyntaxException e) {
        throw new UserException(
            "%s: \"%s\" is not an RE2 expression: %s"
                .formatted(key, expression, e.getDescription()),
            e);
      }
    }
    return List.copyOf(expressions);
  }
}
