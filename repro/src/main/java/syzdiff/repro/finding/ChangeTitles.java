package syzdiff.repro.finding;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import syzdiff.prog.api.Internal;

/**
 * The titles of findings in which one call answers differently. Users write them in files and in
 * trailers, so their form is an interface: {@code WHAT in CALL: HOW, through FUNCTION, FUNCTION}.
 */
@Internal
public final class ChangeTitles {
  private static final String IN = " in ";
  private static final String THROUGH = ", through ";
  private static final int MAX_FUNCTIONS = 3;

  private ChangeTitles() {}

  public static String of(String what, String call, String how, List<String> functions) {
    String title = what + IN + call + ": " + how;
    return functions.isEmpty()
        ? title
        : title + THROUGH + String.join(", ", Iterables.limit(functions, MAX_FUNCTIONS));
  }

  /** The title as it was before titles named functions. */
  public static String withoutFunctions(String title) {
    return Splitter.on(THROUGH).splitToList(title).getFirst();
  }

  /** The call and the functions that a title names. */
  public static List<String> names(String title) {
    List<String> names = new ArrayList<>();
    int in = title.indexOf(IN);
    int colon = title.indexOf(':');
    if (in >= 0 && in < colon) {
      names.add(title.substring(in + IN.length(), colon));
    }
    int through = title.indexOf(THROUGH);
    if (through >= 0) {
      names.addAll(Splitter.on(", ").splitToList(title.substring(through + THROUGH.length())));
    }
    return names;
  }
}
