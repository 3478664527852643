package syzdiff.patchfocus.guards;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.guards.GuardComparison.Added;
import syzdiff.patchfocus.source.Statement;
import syzdiff.prog.api.Internal;

/** Works out what became of each check that a series removes from one function of base. */
@Internal
public final class GuardChanges {
  private static final String KEPT = "the series still makes this check";

  private static final Pattern LOG =
      Pattern.compile("(pr|dev|netdev|trace)_\\w++\\s*+\\(|printk\\w*+\\s*+\\(");
  private static final Pattern ASSERTION = Pattern.compile("\\b\\w*WARN\\w*+\\s*+\\(");
  private static final Pattern VALUE = Pattern.compile("(?:return\\b|[^=!<>]++=(?!=))(.*);");
  private static final Pattern LOGIC = Pattern.compile("&&|\\|\\||[=!<>]=|\\s[<>]\\s|^\\s*+!");
  private static final Pattern CLAMP =
      Pattern.compile("\\b(u?min|u?max|clamp|array_index_nospec)(3|_t|_val)?\\s*+\\(");

  private final EditedFunction base;

  /** The patched form of the function, if the series keeps it. */
  private final @Nullable EditedFunction patched;

  /** That, and the edited functions to which its code may have moved. */
  private final Set<EditedFunction> scope = new LinkedHashSet<>();

  private final List<GuardComparison> removed;
  private final List<Added> added = new ArrayList<>();
  private final Set<String> addedText = new HashSet<>();

  /**
   * @param before the edited functions of base
   * @param after those of the patched source
   * @param renames from the patched name of a function to its name in base
   */
  public static List<ChangedCheck> between(
      List<EditedFunction> before, List<EditedFunction> after, Map<String, String> renames) {
    return before.stream()
        .filter(function -> !function.editedStatements().isEmpty())
        .flatMap(function -> new GuardChanges(function, after, renames).find().stream())
        .toList();
  }

  private GuardChanges(
      EditedFunction base, List<EditedFunction> after, Map<String, String> renames) {
    this.base = base;
    EditedFunction same =
        after.stream()
            .filter(function ->
                function.name().equals(base.name())
                    || base.name().equals(renames.get(function.name())))
            .min(Comparator.comparing(function -> !function.path().equals(base.path())))
            .orElse(null);
    patched = same;
    Deque<EditedFunction> pending = new ArrayDeque<>(same == null ? after : List.of(same));
    while (!pending.isEmpty()) {
      EditedFunction caller = pending.pop();
      if (scope.add(caller) && same != null) {
        after.stream().filter(callee -> caller.mentions(callee.name())).forEach(pending::add);
      }
    }
    after.stream().filter(caller -> caller.mentions(base.name())).forEach(scope::add);
    removed = base.editedGuards().stream().map(guard -> new GuardComparison(base, guard)).toList();
    for (EditedFunction function : scope) {
      addConditions(function, function.equals(same));
    }
  }

  private void addConditions(EditedFunction function, boolean inPlace) {
    for (Guard guard : function.editedGuards()) {
      Formula formula = Formula.parse(guard.condition());
      added.add(
          new Added(
              function,
              formula,
              formula.operands().stream().map(guard::spellings).toList(),
              guard.refusesIf(),
              inPlace && isNewlyNested(function, guard),
              inPlace));
    }
    for (Statement statement : function.editedStatements()) {
      addedText.add(Formula.compact(statement.text()));
      Matcher value = VALUE.matcher(statement.text());
      if (!statement.isIf() && value.matches() && LOGIC.matcher(value.group(1)).find()) {
        Formula formula = Formula.parse(value.group(1));
        List<List<String>> spellings =
            formula.operands().stream().map(operand -> List.of(operand.atom())).toList();
        added.add(new Added(function, formula, spellings, null, false, inPlace));
      }
    }
  }

  /** Whether a new {@code if}, on something that base never tests, holds just this guard. */
  private boolean isNewlyNested(EditedFunction function, Guard guard) {
    Set<String> known =
        base.guards().stream().flatMap(GuardChanges::atoms).collect(Collectors.toSet());
    return function.editedGuards().stream()
        .anyMatch(outer ->
            outer.body().size() == guard.body().size() + 1
                && outer.body().getFirst().equals(guard.head())
                && !atoms(outer).allMatch(known::contains));
  }

  private static Stream<String> atoms(Guard guard) {
    return Formula.parse(guard.condition()).operands().stream().map(Formula.Operand::atom);
  }

  private List<ChangedCheck> find() {
    // A condition that only stands for itself in another place must not cover for a lost one.
    List<Added> free =
        added.stream()
            .filter(other -> !other.inPlace() || removed.stream().noneMatch(r -> r.isSameAs(other)))
            .toList();
    // The checks of a function go with it, unless some show that its code lives on elsewhere.
    boolean deleted =
        patched == null
            && removed.stream().filter(this::isRepeated).count() * 2 < Math.max(1, removed.size());
    List<ChangedCheck> checks = new ArrayList<>();
    for (GuardComparison check : removed) {
      int line = base.editedLine(check.guard()).orElseThrow();
      Optional<String> excuse = deleted ? Optional.of("removed with its function") : excuse(check);
      List<ChangedCheck.Way> ways = excuse.isPresent() ? List.of() : ways(check, free);
      checks.add(
          ways.isEmpty()
              ? new ChangedCheck.Excused(base.path(), line, excuse.orElse(KEPT))
              : new ChangedCheck.Branching(base.path(), line, base, check.guard(), ways));
    }
    if (!deleted) {
      checks.addAll(lostClamps());
    }
    return checks;
  }

  private boolean isRepeated(GuardComparison check) {
    return added.stream().anyMatch(check::isSameAs);
  }

  private Optional<String> excuse(GuardComparison check) {
    Guard guard = check.guard();
    String call = guard.callee().map(callee -> callee + "(").orElse(null);
    if (isRepeated(check)
        || (call != null && addedText.stream().anyMatch(s -> s.startsWith("return" + call)))) {
      return Optional.of(KEPT);
    }
    if (guard.otherwise().isEmpty()
        && !guard.body().isEmpty()
        && guard.body().stream().allMatch(s -> LOG.matcher(s.text()).lookingAt())) {
      return Optional.of("it only prints");
    }
    Statement producer = guard.producer();
    boolean pointer =
        guard.condition().contains("IS_ERR")
            || guard.result().filter(base::declaresPointer).isPresent();
    if (pointer
        && producer != null
        && call != null
        && base.isEdited(producer)
        && addedText.stream().noneMatch(text -> text.contains(call))) {
      return Optional.of("removed with the pointer that it tests");
    }
    return check.formula().operands().stream().allMatch(GuardChanges::isAssertion)
        ? Optional.of("an assertion, which no input may trip")
        : Optional.empty();
  }

  private static boolean isAssertion(Formula.Operand operand) {
    return ASSERTION.matcher(operand.text()).find();
  }

  private List<ChangedCheck.Way> ways(GuardComparison check, List<Added> free) {
    Formula formula = check.formula();
    List<Added> related = free.stream().filter(check::sharesOperandWith).toList();
    Set<Formula.Decision> differing =
        related.isEmpty()
            ? lostSides(check.guard())
                .flatMap(side -> formula.decisions(side).stream())
                .collect(Collectors.toSet())
            : check.differences(related);
    List<ChangedCheck.Way> ways = new ArrayList<>();
    for (boolean holds : List.of(true, false)) {
      List<Formula.Decision> all = formula.decisions(holds);
      for (int rank = 0; rank < all.size(); rank++) {
        Formula.Decision decision = all.get(rank);
        Formula.Operand operand = formula.operands().get(decision.operand());
        if (differing.contains(decision) && !isAssertion(operand)) {
          ways.add(
              new ChangedCheck.Way(
                  holds, rank, all.size(), operand.text(), formula.valueOf(decision)));
        }
      }
    }
    return ways;
  }

  /** The values of a condition that is gone for which the patched code may do something else. */
  private Stream<Boolean> lostSides(Guard guard) {
    Statement jump = guard.jump();
    if (jump == null) {
      boolean otherCondition =
          patched != null && patched.editedGuards().stream().anyMatch(guard::hasBodyOf);
      return otherCondition
          ? Stream.of(true, false)
          : Stream.of(guard.body().stream().allMatch(this::isGone));
    }
    // A search loop skips what is fine, and refuses in the rest of its body.
    boolean skips =
        jump.text().startsWith("continue")
            && !guard.following().isEmpty()
            && isGone(guard.following().getFirst());
    return Stream.of(guard.refusesIf() && !skips);
  }

  private boolean isGone(Statement statement) {
    return base.isEdited(statement) && !addedText.contains(Formula.compact(statement.text()));
  }

  /** Statements that bound a value with min() or the like, if nothing takes their place. */
  private List<ChangedCheck> lostClamps() {
    boolean replaced =
        scope.stream()
                .flatMap(function -> function.editedStatements().stream())
                .anyMatch(GuardChanges::isClamp)
            || added.size() > removed.size();
    return base.editedStatements().stream()
        .filter(statement -> !replaced && isClamp(statement) && !statement.isIf())
        .<ChangedCheck>map(statement ->
            new ChangedCheck.Branchless(
                base.path(), base.editedLine(statement), "a bound that needs no branch"))
        .toList();
  }

  private static boolean isClamp(Statement statement) {
    return CLAMP.matcher(statement.text()).find();
  }
}
