package syzdiff.prog.text;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The conditions in the {@code # requires:} lines of a test program. {@code x} needs the property,
 * {@code -x} forbids it, and {@code -x,y} forbids only the two together.
 */
public record Requirements(List<String> conditions) {
  private static final String PREFIX = "requires:";
  private static final Splitter WORDS = Splitter.on(CharMatcher.whitespace()).omitEmptyStrings();

  public Requirements {
    conditions = List.copyOf(conditions);
  }

  /** Reads the comments alone, so it also works for a program whose calls are not described. */
  public static Requirements of(String programText) {
    return new Requirements(
        programText
            .lines()
            .map(String::strip)
            .filter(Requirements::isStatedBy)
            .flatMap(line -> WORDS.splitToStream(line.substring(line.indexOf(':') + 1)))
            .toList());
  }

  /** The first condition that a run with these properties, such as {@code arch=amd64}, fails. */
  public Optional<String> unmet(Set<String> properties) {
    return conditions.stream().filter(condition -> !holds(condition, properties)).findFirst();
  }

  static boolean isStatedBy(String line) {
    return line.startsWith("#") && line.substring(1).strip().startsWith(PREFIX);
  }

  private static boolean holds(String condition, Set<String> properties) {
    boolean negated = condition.startsWith("-");
    List<String> names = Splitter.on(',').splitToList(condition.substring(negated ? 1 : 0));
    return properties.containsAll(names) != negated;
  }
}
