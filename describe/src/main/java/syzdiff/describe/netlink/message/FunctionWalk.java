package syzdiff.describe.netlink.message;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import syzdiff.describe.c.CDefinition;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.c.CStatement;
import syzdiff.describe.netlink.message.Symbolic.AttributePointer;
import syzdiff.describe.netlink.message.Symbolic.Known;
import syzdiff.describe.netlink.message.Symbolic.Place;

/** Walks once through all branches of one function's statements, for one call of it. */
final class FunctionWalk {
  private static final Set<String> ERROR_VARIABLES = Set.of("err", "ret", "rc", "error", "res");

  /** A label with no more statements after it only cleans up, and is walked for each goto. */
  private static final int MAX_CLEAN_UP = 24;

  /** A struct's array gets this many elements. */
  static final int ELEMENTS = 2;

  private enum Ending {
    GOES_ON,
    BREAKS,
    RETURNS,
    REFUSES
  }

  record Returned(Symbolic value, PathCondition guard) {}

  private final CDefinition function;
  private final Trail trail;
  private final Evaluator evaluator;
  private final List<Returned> outcomes = new ArrayList<>();
  private final Map<String, PathCondition> jumps = new HashMap<>();
  private int breaks;
  private int exits;
  private boolean cleaningUp;

  /** The bounds of the refusals that the last expression statement has added. */
  private int refusalsBeforeCall;

  private int refusalsAfterCall;

  FunctionWalk(CDefinition function, Trail trail, Evaluator evaluator) {
    this.function = function;
    this.trail = trail;
    this.evaluator = evaluator;
  }

  /** The returns that are no plain errors. */
  List<Returned> run() {
    PathCondition entry = trail.guard;
    trail.enter(function.name());
    sequence(function.body().statements());
    trail.guard = entry;
    return outcomes;
  }

  private Ending sequence(List<CStatement> statements) {
    Ending ending = Ending.GOES_ON;
    for (CStatement statement : statements) {
      if (ending != Ending.GOES_ON && !cleaningUp && statement instanceof CStatement.Label label) {
        PathCondition jump = jumps.get(label.name());
        trail.guard = jump == null ? trail.guard : jump;
        ending = jump == null ? ending : Ending.GOES_ON;
      }
      ending = ending == Ending.GOES_ON ? walk(statement) : ending;
    }
    return ending;
  }

  private Ending walk(CStatement statement) {
    return switch (statement) {
      case CStatement.Block block -> sequence(block.statements());
      case CStatement.Evaluation evaluation -> evaluate(evaluation.expression());
      case CStatement.Local local ->
          local.value() instanceof CExpression.Unparsed
              ? Ending.GOES_ON
              : evaluate(
                  new CExpression.Assign("", new CExpression.Name(local.name()), local.value()));
      case CStatement.If branch -> branch(branch);
      case CStatement.Switch choice -> choose(choice);
      case CStatement.Loop loop -> repeat(loop);
      case CStatement.DoLoop loop -> {
        within(Known.ONE, loop.body());
        yield Ending.GOES_ON;
      }
      case CStatement.MacroLoop loop -> repeat(loop);
      case CStatement.Return exit -> leave(exit.value());
      case CStatement.Goto jump -> jump(jump.label());
      case CStatement.Break exit -> {
        breaks++;
        yield Ending.BREAKS;
      }
      case CStatement.Case label -> Ending.GOES_ON;
      case CStatement.Default label -> Ending.GOES_ON;
      case CStatement.Label label -> Ending.GOES_ON;
    };
  }

  private Ending evaluate(CExpression expression) {
    refusalsBeforeCall = trail.refusals.size();
    evaluator.value(expression);
    refusalsAfterCall = trail.refusals.size();
    return Ending.GOES_ON;
  }

  private Ending branch(CStatement.If branch) {
    if (testsForError(branch.test())
        && branch.then() instanceof CStatement.Evaluation(var lines, CExpression.Assign fallBack)
        && refusalsAfterCall == trail.refusals.size()) {
      // The function puts up with its callee's error.
      trail.refusals.subList(refusalsBeforeCall, refusalsAfterCall).clear();
      refusalsAfterCall = refusalsBeforeCall;
    }
    Symbolic condition = evaluator.condition(branch.test());
    if (testsForError(branch.test()) && endsInJump(branch.then())) {
      trail.refuseIf(condition);
      return walk(branch.otherwise());
    } else if (condition instanceof Known known) {
      return walk(known.value() != 0 ? branch.then() : branch.otherwise());
    }
    PathCondition before = trail.guard;
    int exitsBefore = exits;
    PathCondition taken = before.and(condition);
    trail.guard = taken;
    Ending first = walk(branch.then());
    PathCondition afterFirst = trail.guard;
    PathCondition passed = before.and(Symbolic.not(condition));
    trail.guard = passed;
    Ending second = walk(branch.otherwise());
    if (first != Ending.REFUSES) {
      trail.noteFork(taken, function.name(), false);
    }
    if (first != Ending.GOES_ON && second != Ending.GOES_ON) {
      return first == Ending.REFUSES ? second : first;
    } else if (first == second) {
      resume(before, exitsBefore);
    } else {
      PathCondition survivor = first == Ending.GOES_ON ? taken : passed;
      trail.guard = first == Ending.GOES_ON ? afterFirst : trail.guard;
      if (first == Ending.REFUSES || second == Ending.REFUSES) {
        survivor.settle();
      } else {
        survivor.outliveExit();
      }
    }
    return Ending.GOES_ON;
  }

  private void resume(PathCondition before, int exitsBefore) {
    trail.guard = exits == exitsBefore ? before : before.afterPossibleExit();
  }

  private static boolean testsForError(CExpression condition) {
    return switch (condition) {
      case CExpression.Name(String name) -> ERROR_VARIABLES.contains(name);
      case CExpression.Binary(String operator, CExpression left, CExpression.Literal(long right)) ->
          right == 0 && (operator.equals("<") || operator.equals("!=")) && testsForError(left);
      case CExpression.Assign assignment -> testsForError(assignment.target());
      case CExpression.Invocation(String name, List<CExpression> arguments) ->
          name.equals("IS_ERR")
              || (name.equals("unlikely") && arguments.stream().anyMatch(a -> testsForError(a)));
      default -> false;
    };
  }

  private static boolean endsInJump(CStatement statement) {
    return statement instanceof CStatement.Block(List<CStatement> all)
        ? !all.isEmpty() && endsInJump(all.getLast())
        : statement instanceof CStatement.Return
            || statement instanceof CStatement.Goto
            || statement instanceof CStatement.Break;
  }

  private Ending choose(CStatement.Switch choice) {
    Symbolic subject = evaluator.value(choice.selector());
    List<CStatement> body = choice.body();
    // The condition of each run of labels, by the position of its last one.
    Map<Integer, Symbolic> cases = new HashMap<>();
    Symbolic run = Known.ZERO;
    Symbolic any = Known.ZERO;
    int fallback = -1;
    for (int i = 0; i < body.size(); i++) {
      if (body.get(i) instanceof CStatement.Case label) {
        Symbolic match = matches(subject, label);
        run = or(run, match);
        any = or(any, match);
      } else if (body.get(i) instanceof CStatement.Default) {
        fallback = i;
      } else if (i > 0 && isLabel(body.get(i - 1))) {
        cases.put(i - 1, run);
        fallback = fallback >= 0 && !cases.containsKey(fallback) ? i - 1 : fallback;
        run = Known.ZERO;
      }
    }
    cases.merge(fallback, Symbolic.not(any), FunctionWalk::or);
    PathCondition before = trail.guard;
    int exitsBefore = exits;
    int breaksBefore = breaks;
    // Under which cases the code after the switch runs.
    Symbolic onward = fallback < 0 ? cases.getOrDefault(fallback, Known.ONE) : Known.ZERO;
    boolean mayHaveLeft = false;
    for (int start : cases.keySet().stream().filter(i -> i >= 0).sorted().toList()) {
      Symbolic condition = cases.getOrDefault(start, Known.ZERO);
      if (!condition.equals(Known.ZERO)) {
        PathCondition taken = before.and(condition);
        trail.guard = taken;
        int exitsBeforeCase = exits;
        Ending ending = sequence(body.subList(start, body.size()));
        if (ending == Ending.GOES_ON || breaks > breaksBefore) {
          onward = or(onward, condition);
          mayHaveLeft |= exits > exitsBeforeCase;
        }
        breaks = breaksBefore;
        if (ending != Ending.REFUSES) {
          trail.noteFork(taken, function.name(), true);
        }
      }
    }
    resume(before, exitsBefore);
    if (onward.equals(Known.ZERO)) {
      return exits > exitsBefore ? Ending.RETURNS : Ending.REFUSES;
    } else if (exits > exitsBefore && !mayHaveLeft) {
      trail.guard = before.and(onward);
      trail.guard.outliveExit();
    }
    return Ending.GOES_ON;
  }

  private static boolean isLabel(CStatement statement) {
    return statement instanceof CStatement.Case || statement instanceof CStatement.Default;
  }

  private static Symbolic or(Symbolic left, Symbolic right) {
    return left.equals(Known.ZERO) ? right : Symbolic.apply("||", left, right);
  }

  private Symbolic matches(Symbolic subject, CStatement.Case label) {
    Symbolic low = evaluator.value(label.low());
    return label.low().equals(label.high())
        ? Evaluator.combine("==", subject, low)
        : Symbolic.apply(
            "&&",
            Evaluator.combine(">=", subject, low),
            Evaluator.combine("<=", subject, evaluator.value(label.high())));
  }

  private Ending repeat(CStatement.Loop loop) {
    walk(loop.start());
    boolean again = true;
    for (int round = 0; round < ELEMENTS && again; round++) {
      Symbolic condition = evaluator.condition(loop.test());
      again = condition.dependsOnMessage() && round + 1 < ELEMENTS;
      if (!condition.equals(Known.ZERO)) {
        within(condition, loop.body());
      }
      CExpression step =
          loop.step() instanceof CExpression.Increment by ? by.asAssign() : loop.step();
      if (step instanceof CExpression.Assign assignment) {
        evaluator.value(
            again
                ? assignment
                : new CExpression.Assign("", assignment.target(), new CExpression.Unparsed()));
      }
    }
    return Ending.GOES_ON;
  }

  private Ending repeat(CStatement.MacroLoop loop) {
    String macro = loop.head().name();
    List<CExpression> arguments = loop.head().arguments();
    boolean typed = macro.endsWith("_type");
    if (!macro.matches("(nla|nlmsg)_for_each_\\w+") || arguments.size() < 3) {
      within(Place.UNKNOWN, loop.body());
      return Ending.GOES_ON;
    }
    Attribute nest = Helpers.attributeOf(evaluator.value(arguments.get(typed ? 2 : 1)));
    if (nest == null) {
      return Ending.GOES_ON;
    }
    Set<Known> types = new LinkedHashSet<>();
    if (!typed) {
      // A first round only learns which types the body tells apart.
      Attribute any = new Attribute(null, -1, "");
      int refusals = trail.refusals.size();
      int forks = trail.forks.size();
      evaluator.watchTypes(any, types);
      evaluator.assign(arguments.getFirst(), new AttributePointer(any));
      within(Place.UNKNOWN, loop.body());
      trail.refusals.subList(refusals, trail.refusals.size()).clear();
      trail.forks.subList(forks, trail.forks.size()).clear();
    } else if (evaluator.value(arguments.get(1)) instanceof Known type) {
      types.add(type);
    }
    types.removeIf(type -> type.value() < 0);
    for (Known type : types.isEmpty() ? Set.of(new Known(1, "")) : types) {
      Attribute element = nest.child(type.value(), type.name());
      element.repeated = true;
      element.mentioned = true;
      element.tested = true;
      evaluator.assign(arguments.getFirst(), new AttributePointer(element));
      within(new AttributePointer(element), loop.body());
    }
    return Ending.GOES_ON;
  }

  private void within(Symbolic condition, CStatement body) {
    PathCondition before = trail.guard;
    int exitsBefore = exits;
    int breaksBefore = breaks;
    trail.guard = before.and(condition);
    trail.noteFork(trail.guard, function.name(), false);
    walk(body);
    breaks = breaksBefore;
    resume(before, exitsBefore);
  }

  private Ending leave(CExpression expression) {
    Symbolic value = evaluator.value(expression);
    boolean error =
        value instanceof Known known
            ? known.value() < 0 && known.name().equals(Evaluator.ERRNO)
            : expression instanceof CExpression.Invocation call
                && call.name().matches("PTR_ERR|ERR_CAST");
    if (error) {
      trail.refuseIf(Known.ONE);
      return Ending.REFUSES;
    }
    if (expression instanceof CExpression.Name(String name) && ERROR_VARIABLES.contains(name)) {
      Symbolic failed = Symbolic.apply("<", value, Known.ZERO);
      trail.refuseIf(failed);
      // The caller must not count it again: it cannot see which of the guards the message decides.
      value = Symbolic.either(failed, Place.UNKNOWN, value);
    }
    outcomes.add(new Returned(value, trail.guard));
    exits++;
    return Ending.RETURNS;
  }

  private Ending jump(String label) {
    List<CStatement> body = function.body().statements();
    int at = body.indexOf(new CStatement.Label(label));
    if (at < 0 || body.size() - at > MAX_CLEAN_UP || cleaningUp) {
      jumps.putIfAbsent(label, trail.guard);
      exits++;
      return Ending.RETURNS;
    }
    // Only the value that is returned matters here.
    List<CStatement> rest =
        body.subList(at, body.size()).stream()
            .filter(each ->
                !(each instanceof CStatement.Evaluation(var lines, CExpression.Invocation call)))
            .filter(
                each -> each instanceof CStatement.Evaluation || each instanceof CStatement.Return)
            .toList();
    cleaningUp = true;
    Ending ending = sequence(rest);
    cleaningUp = false;
    if (ending != Ending.REFUSES) {
      jumps.putIfAbsent(label, trail.guard);
    }
    return ending == Ending.GOES_ON ? Ending.RETURNS : ending;
  }
}
