package syzdiff.prog.syzlang;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.prog.api.Internal;

/**
 * Bundled calls beside other descriptions, which use the same names for other layouts. The line
 * {@code meta bundled["bind$inet"]} adds that call as {@code bind$inet_bundled}.
 */
@Internal
public final class BorrowedCalls {
  private static final Pattern CALL = Pattern.compile("(?m)(?<=^|^r\\d{1,9} = )[\\w$]+(?=\\()");

  private BorrowedCalls() {}

  /** The lines of syzlang that add the bundled calls of these program texts. */
  public static String directives(List<String> programs) {
    return programs.stream()
        .flatMap(text -> CALL.matcher(text).results())
        .map(call -> call.group())
        .filter(BorrowedCalls::isBundled)
        .distinct()
        .sorted()
        .map("meta bundled[\"%s\"]\n"::formatted)
        .collect(joining());
  }

  /** The program text, with the names that its bundled calls have when they are borrowed. */
  public static String rename(String program) {
    return CALL.matcher(program)
        .replaceAll(call ->
            Matcher.quoteReplacement(
                isBundled(call.group()) ? nameOf(call.group()) : call.group()));
  }

  static String nameOf(String call) {
    return call + (call.contains("$") ? "_bundled" : "$bundled");
  }

  private static boolean isBundled(String call) {
    return Descriptions.bundled().syscall(call).isPresent();
  }
}
