package syzdiff.prog.syzlang;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gathers errors and warnings, so that the user gets all of them at once. */
final class Diagnostics {
  /** More than this means that a file is not syzlang at all, and nobody reads on. */
  private static final int MAX_ERRORS = 100;

  private static final int MAX_MESSAGE = 500;

  private final Set<String> errors = new LinkedHashSet<>();
  private final Map<String, Position> warnings = new LinkedHashMap<>();

  void error(Position at, String problem) {
    error(new Mistake(at, problem));
  }

  void error(Mistake mistake) {
    String message = String.valueOf(mistake.getMessage());
    errors.add(message.length() > MAX_MESSAGE ? message.substring(0, MAX_MESSAGE) + "…" : message);
    if (errors.size() >= MAX_ERRORS) {
      throw failure("the first " + MAX_ERRORS + " errors");
    }
  }

  /** Runs one step, and notes the mistake that ends it, if any. */
  void attempt(Runnable step) {
    try {
      step.run();
    } catch (Mistake mistake) {
      error(mistake);
    }
  }

  /** Notes a warning once, at the first place where it applies. */
  void warn(Position at, String problem) {
    warnings.putIfAbsent(problem, at);
  }

  List<String> warningsOutside(Set<String> files) {
    return warnings.entrySet().stream()
        .filter(w -> !files.contains(w.getValue().file()))
        .map(w -> w.getValue() + ": " + w.getKey())
        .toList();
  }

  void failOnErrors() {
    if (!errors.isEmpty()) {
      throw failure(errors.size() == 1 ? "1 error" : errors.size() + " errors");
    }
  }

  private DescriptionException failure(String count) {
    return new DescriptionException(
        "the descriptions do not compile (" + count + "):\n  " + String.join("\n  ", errors));
  }
}
