package syzdiff.prog.generation;

import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Site;

/**
 * Which fields and options a dictionary names. Descriptions take most names from the kernel's
 * members and macros, so {@code TCA_X_BURST} and {@code q->max_burst} both name {@code burst}.
 */
@Internal
public final class Mentions {
  /** A shorter last part, such as "len" or "type", ends too many identifiers. */
  private static final int MIN_SUFFIX = 5;

  /** A number lies this deep in the attribute or the small struct that has the name. */
  private static final int DEPTH = 3;

  private final Set<String> names = new HashSet<>();

  public Mentions(Dictionary dictionary) {
    for (String word : dictionary.words()) {
      String name = word.toLowerCase(Locale.ROOT);
      names.add(name);
      for (int cut = name.indexOf('_');
          cut >= 0 && name.length() - cut > MIN_SUFFIX;
          cut = name.indexOf('_', cut + 1)) {
        names.add(name.substring(cut + 1));
      }
    }
  }

  public boolean has(String name) {
    return names.contains(name.toLowerCase(Locale.ROOT));
  }

  /** Whether the argument is named, or something closely around it. */
  public boolean has(Site site) {
    Site around = site;
    for (int depth = 0; depth < DEPTH && around != null; depth++, around = around.parent()) {
      // A parameter such as "msg" or "attr" holds all of a call's input.
      if ((depth == 0 || around.parent() != null) && has(around.fieldName())) {
        return true;
      }
    }
    return false;
  }
}
