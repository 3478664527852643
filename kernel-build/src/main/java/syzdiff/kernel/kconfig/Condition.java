package syzdiff.kernel.kconfig;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A Kconfig expression, as far as building options in needs it: it holds if its value is y. What
 * only Kconfig can judge, such as a compiler test, counts as true.
 */
sealed interface Condition {
  record On(String option) implements Condition {}

  /** With {@code orModule}, the option only must not be built in. */
  record Off(String option, boolean orModule) implements Condition {}

  record All(List<Condition> parts) implements Condition {
    static final All TRUE = new All(List.of());
  }

  record Any(List<Condition> parts) implements Condition {
    static final Any FALSE = new Any(List.of());
  }

  /** {@code values} gives y, m or n for an option. */
  default boolean holds(UnaryOperator<String> values) {
    return switch (this) {
      case On(String option) -> values.apply(option).equals("y");
      case Off(String option, boolean orModule) ->
          values.apply(option).equals("n") || (orModule && values.apply(option).equals("m"));
      case Any(List<Condition> parts) -> parts.stream().anyMatch(part -> part.holds(values));
      case All(List<Condition> parts) -> parts.stream().allMatch(part -> part.holds(values));
    };
  }

  /** The conditions that must all hold. */
  default Stream<Condition> terms() {
    return this instanceof All(List<Condition> parts)
        ? parts.stream().flatMap(Condition::terms)
        : Stream.of(this);
  }

  /** What does not hold yet, as Kconfig would write it. */
  default String unmet(UnaryOperator<String> values) {
    return terms()
        .filter(term -> !term.holds(values))
        .map(term ->
            switch (term) {
              case On(String option) -> option;
              case Off off -> "!" + off.option();
              case All all -> all.unmet(values);
              case Any(List<Condition> parts) ->
                  parts.stream().map(part -> part.unmet(values)).collect(joining(" || ", "(", ")"));
            })
        .distinct()
        .collect(joining(" && "));
  }

  static Condition parse(String text) {
    return new Parser(text).any(false, 0);
  }

  /** Pushes negations down to the options as it reads. */
  final class Parser {
    /** The kernel's deepest expression has 3 levels; deeper ones than this count as true. */
    private static final int MAX_DEPTH = 20;

    private static final Pattern TOKEN =
        Pattern.compile("&&|\\|\\||[!<>]=|\"[^\"]*+\"|[\\w$-]++|\\S");
    private static final Pattern COMPARISON = Pattern.compile("[!<>]?=|[<>]");

    private final List<String> tokens;
    private int next;

    private Parser(String text) {
      tokens = TOKEN.matcher(text).results().map(MatchResult::group).toList();
    }

    private Condition any(boolean negated, int depth) {
      List<Condition> parts = new ArrayList<>();
      do {
        parts.add(all(negated, depth));
      } while (take("||"));
      return parts.size() == 1 ? parts.getFirst() : negated ? new All(parts) : new Any(parts);
    }

    private Condition all(boolean negated, int depth) {
      List<Condition> parts = new ArrayList<>();
      do {
        parts.add(term(negated, depth));
      } while (take("&&"));
      return parts.size() == 1 ? parts.getFirst() : negated ? new Any(parts) : new All(parts);
    }

    private Condition term(boolean negated, int depth) {
      if (depth > MAX_DEPTH) {
        next = tokens.size();
        return All.TRUE;
      }
      if (take("!")) {
        return term(!negated, depth + 1);
      }
      if (take("(")) {
        Condition inner = any(negated, depth + 1);
        take(")");
        return inner;
      }
      String name = word();
      if (next == tokens.size() || !COMPARISON.matcher(tokens.get(next)).matches()) {
        return literal(name, !negated, false);
      }
      String operator = word();
      boolean equal = operator.equals("=") != negated;
      String value = word();
      if (!operator.equals("=") && !operator.equals("!=")) {
        return All.TRUE;
      }
      return switch (value) {
        case "y" -> literal(name, equal, true);
        case "n" -> literal(name, !equal, false);
        case "m" -> equal ? Any.FALSE : All.TRUE;
        default -> All.TRUE;
      };
    }

    private static Condition literal(String name, boolean on, boolean orModule) {
      return switch (name) {
        case "y" -> on ? All.TRUE : Any.FALSE;
        case "n", "m" -> on ? Any.FALSE : All.TRUE;
        default -> !name.matches("\\w++") ? All.TRUE : on ? new On(name) : new Off(name, orModule);
      };
    }

    /** The next token; for a macro call, its dollar sign, with the arguments skipped. */
    private String word() {
      String word = next < tokens.size() ? tokens.get(next++) : "";
      int open = word.equals("$") && take("(") ? 1 : 0;
      while (open > 0 && next < tokens.size()) {
        String token = tokens.get(next++);
        open += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
      }
      return word;
    }

    private boolean take(String token) {
      boolean found = next < tokens.size() && tokens.get(next).equals(token);
      next += found ? 1 : 0;
      return found;
    }
  }
}
