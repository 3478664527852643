package syzdiff.patchfocus.guards;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares a removed guard with the added conditions that test some of the same things. */
final class GuardComparison {
  /** The comparison tries every value of every operand. */
  private static final int MAX_VARIABLES = 14;

  /** A variable with the fields that are read from it; not a call, and not a macro. */
  private static final Pattern VALUE =
      Pattern.compile("(?<![\\w.]|->)([a-z_]\\w*+)(?:(?:\\.|->)\\w++)*+(?!\\()");

  /**
   * An added condition.
   *
   * @param spellings the ways to write each of its operands
   * @param refusesIf null for a value that is returned or stored, whose sense is not known
   * @param conditional whether it now applies only under a new condition
   * @param inPlace whether it is in the function that lost the guard
   */
  record Added(
      EditedFunction owner,
      Formula formula,
      List<List<String>> spellings,
      @Nullable Boolean refusesIf,
      boolean conditional,
      boolean inPlace) {}

  /** An added condition over the variables of the truth table. */
  private record Bound(Added added, int[] variables, boolean refusesIf, int extra) {
    boolean refuses(int values) {
      return (extra < 0 || isSet(values, extra))
          && added.formula().evaluate(at -> isSet(values, variables[at])).holds() == refusesIf;
    }
  }

  private final EditedFunction owner;
  private final Guard guard;
  private final Formula formula;
  private final List<List<String>> spellings;
  private final int[] variables;

  GuardComparison(EditedFunction owner, Guard guard) {
    this.owner = owner;
    this.guard = guard;
    formula = Formula.parse(guard.condition());
    spellings = formula.operands().stream().map(guard::spellings).toList();
    variables = spellings.stream().mapToInt(spellings::indexOf).toArray();
  }

  Guard guard() {
    return guard;
  }

  Formula formula() {
    return formula;
  }

  boolean sharesOperandWith(Added added) {
    return Arrays.stream(match(added)).anyMatch(variable -> variable >= 0);
  }

  boolean isSameAs(Added added) {
    return sharesOperandWith(added) && differences(List.of(added), true).isEmpty();
  }

  /**
   * How the guard decides for the inputs that the replacements treat otherwise. A check that gives
   * up and only became stricter has none: base has no branch for what is new.
   */
  Set<Formula.Decision> differences(List<Added> replacements) {
    return differences(replacements, !guard.refusesIf());
  }

  private Set<Formula.Decision> differences(List<Added> replacements, boolean bothWays) {
    List<Bound> bound = new ArrayList<>();
    int count = variables.length;
    for (Added added : replacements) {
      int[] own = match(added);
      boolean refusesIf = Objects.requireNonNullElseGet(added.refusesIf(), () -> sense(added, own));
      for (int at = 0; at < own.length; at++) {
        own[at] = own[at] < 0 ? count++ : own[at];
      }
      bound.add(
          new Bound(
              added, own, refusesIf, added.conditional() && guard.refusesIf() ? count++ : -1));
    }
    if (count > MAX_VARIABLES) {
      boolean same =
          replacements.stream()
              .anyMatch(added ->
                  added.formula().equals(formula)
                      && Objects.equals(added.refusesIf(), guard.refusesIf()));
      return same ? Set.of() : new HashSet<>(formula.decisions(guard.refusesIf()));
    }
    Set<Formula.Decision> found = new HashSet<>();
    for (int next = 0; next < 1 << count; next++) {
      int values = next;
      Formula.Decision decision = formula.evaluate(at -> isSet(values, variables[at]));
      boolean refused = decision.holds() == guard.refusesIf();
      if ((refused || bothWays) && refused != bound.stream().anyMatch(b -> b.refuses(values))) {
        found.add(decision);
      }
    }
    return found;
  }

  /** The value of an expression that goes with a refusal, judged by the first shared operand. */
  private boolean sense(Added added, int[] matched) {
    int at = IntStream.range(0, matched.length).filter(i -> matched[i] >= 0).findFirst().orElse(0);
    boolean alike =
        favoursHolding(added.formula(), at) == favoursHolding(formula, Math.max(0, matched[at]));
    return alike == guard.refusesIf();
  }

  /** Whether the condition holds more often when an operand's atom does. */
  private static boolean favoursHolding(Formula formula, int operand) {
    Formula.Operand own = formula.operands().get(operand);
    return share(formula, own.ifTrue()) > share(formula, own.ifFalse());
  }

  private static double share(Formula formula, int from) {
    double[] shares = new double[formula.operands().size() + 2];
    shares[Formula.HOLDS + 2] = 1;
    for (int at = formula.operands().size() - 1; at >= 0; at--) {
      Formula.Operand operand = formula.operands().get(at);
      shares[at + 2] = (shares[operand.ifTrue() + 2] + shares[operand.ifFalse() + 2]) / 2;
    }
    return shares[from + 2];
  }

  /** For each added operand, the guard's operand that tests the same, or -1. */
  private int[] match(Added added) {
    int[] matched = new int[added.spellings().size()];
    BitSet taken = new BitSet();
    for (int at = 0; at < matched.length; at++) {
      List<String> theirs = added.spellings().get(at);
      matched[at] = first(own -> !Collections.disjoint(spellings.get(own), theirs));
      if (matched[at] >= 0) {
        taken.set(matched[at]);
      }
    }
    // A helper has its own names for the values; in place, only a name that is gone may change.
    for (int at = 0; at < matched.length; at++) {
      if (matched[at] < 0) {
        List<String> theirs = anonymous(added.spellings().get(at), added.inPlace(), owner);
        matched[at] =
            first(own ->
                !taken.get(own)
                    && !Collections.disjoint(
                        anonymous(spellings.get(own), added.inPlace(), added.owner()), theirs));
        if (matched[at] >= 0) {
          taken.set(matched[at]);
        }
      }
    }
    return matched;
  }

  private int first(IntPredicate fits) {
    return Arrays.stream(variables).filter(fits).findFirst().orElse(-1);
  }

  private static List<String> anonymous(
      List<String> spellings, boolean inPlace, EditedFunction otherSide) {
    return spellings.stream()
        .map(text ->
            VALUE
                .matcher(text)
                .replaceAll(value -> {
                  String name = value.group(1);
                  String fields = inPlace ? value.group().substring(name.length()) : "";
                  return inPlace && otherSide.mentions(name) ? value.group() : "#" + fields;
                }))
        .toList();
  }

  private static boolean isSet(int values, int variable) {
    return (values >> variable & 1) != 0;
  }
}
