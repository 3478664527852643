package syzdiff.describe.handlers;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import syzdiff.describe.c.CDefinition;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.c.CStatement;
import syzdiff.describe.c.CUnit;
import syzdiff.describe.handlers.UserInput.Use;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.patchfocus.dwarf.CType;

/**
 * Goes through a handler's statements and into the functions that get its inputs. A branch whose
 * condition is known is taken or left; of any other, both sides are walked in turn.
 */
final class HandlerWalk {
  private static final int MAX_DEPTH = 7;
  private static final int MAX_CALLS = 600;

  /** Code that every handler uses, and that says nothing of one handler's input. */
  private static final Pattern SERVICES =
      Pattern.compile("(lib|mm|arch|security|kernel/(printk|locking|rcu|sched))/.*");

  /** The roles of pointers to what the kernel has already copied in or filled in. */
  private static final Set<String> IN_KERNEL_MEMORY = Set.of("address", "socket");

  private static final Pattern ERRNO = Pattern.compile("E[A-Z2]+");

  private final PatchedKernel kernel;
  private final Map<String, Long> fixed;
  private final HandlerTrace trace = new HandlerTrace();
  private final Deque<String> stack = new ArrayDeque<>();
  private int calls;

  /** {@code fixed} gives some inputs, by their paths, one value. */
  HandlerWalk(PatchedKernel kernel, Map<String, Long> fixed) {
    this.kernel = kernel;
    this.fixed = fixed;
  }

  HandlerTrace run(CDefinition function, List<String> roles) {
    List<Operand> arguments = new ArrayList<>();
    for (String role : roles) {
      if (role.isEmpty()) {
        arguments.add(Operand.Unknown.VALUE);
      } else {
        UserInput input = new UserInput(role);
        trace.arguments.put(role, input);
        if (IN_KERNEL_MEMORY.contains(role)) {
          input.uses.add(Use.COPIED_IN);
        }
        arguments.add(new Operand.Direct(input));
      }
    }
    new Body(function, arguments).walk(function.body());
    return trace;
  }

  /** Follows a call if its arguments can tell more, and notes how near it leads otherwise. */
  private Operand call(CUnit unit, String name, List<Operand> arguments) {
    boolean selects = arguments.stream().anyMatch(this::selects);
    boolean leavesFile = selects || arguments.stream().anyMatch(HandlerWalk::isMemory);
    boolean wanted =
        leavesFile
            || arguments.stream()
                .anyMatch(
                    argument -> argument.source() != null || argument instanceof Operand.Holder)
            || stack.size() < 3;
    Optional<CDefinition> callee =
        !wanted || stack.size() > MAX_DEPTH || stack.contains(name) || ++calls > MAX_CALLS
            ? Optional.empty()
            : unit.function(name);
    if (callee.isEmpty() && leavesFile && stack.size() < MAX_DEPTH && calls <= MAX_CALLS) {
      callee = kernel.units().global(name, path -> !SERVICES.matcher(path).matches());
    }
    // A dispatcher leads to the change for some commands only, so its own lines must tell.
    if (callee.isEmpty() || !selects) {
      trace.distance = Math.min(trace.distance, 1 + kernel.leads().distance(name));
    }
    if (callee.isEmpty() || stack.contains(name)) {
      return Operand.Unknown.VALUE;
    }
    stack.push(name);
    Body body = new Body(callee.get(), arguments);
    body.walk(callee.get().body());
    stack.pop();
    for (int i = 0; i < Math.min(arguments.size(), callee.get().parameters().size()); i++) {
      Operand last = body.frame.get(new CExpression.Name(callee.get().parameters().get(i).name()));
      if (last instanceof Operand.Direct(UserInput input)
          && input.is(Use.COPIED_IN)
          && arguments.get(i).source() == null) {
        arguments.set(i, last);
      }
    }
    return body.result;
  }

  private boolean selects(Operand argument) {
    return (argument instanceof Operand.Known known && known.selected())
        || (argument instanceof Operand.Direct(UserInput input)
            && fixed.keySet().stream().anyMatch(path -> path.startsWith(input.path + ".")));
  }

  /** An argument of the handler may be a pointer; of the rest, only structs are worth following. */
  private static boolean isMemory(Operand argument) {
    return argument instanceof Operand.Direct(UserInput input)
        && (input.type instanceof CType.Struct || input.isArgument());
  }

  /** The walk through one function. */
  private final class Body {
    private final CallFrame frame;
    private final ExpressionWalk evaluator;
    private final Set<String> jumps = new HashSet<>();
    private Operand result = Operand.Unknown.VALUE;
    private boolean reached = true;
    private boolean broke;

    Body(CDefinition function, List<Operand> arguments) {
      frame = new CallFrame(function.unit());
      evaluator =
          new ExpressionWalk(
              frame, trace, fixed, (name, values) -> call(frame.unit(), name, values));
      for (int i = 0; i < function.parameters().size(); i++) {
        Operand argument = i < arguments.size() ? arguments.get(i) : Operand.Unknown.VALUE;
        frame.declare(function.parameters().get(i), argument);
      }
    }

    void walk(CStatement statement) {
      if (statement instanceof CStatement.Label(String name)) {
        reached |= jumps.contains(name);
      } else if (statement instanceof CStatement.Block(List<CStatement> statements)) {
        statements.forEach(this::walk);
      } else if (statement instanceof CStatement.Local local) {
        // A switch may declare variables before its first case.
        Operand value = reached ? evaluate(local.lines(), local.value()) : Operand.Unknown.VALUE;
        frame.declare(local, ExpressionWalk.lasting(value));
      } else if (reached) {
        execute(statement);
      }
    }

    private void execute(CStatement statement) {
      switch (statement) {
        case CStatement.Evaluation each -> evaluate(each.lines(), each.expression());
        case CStatement.If branch -> branch(branch);
        case CStatement.Switch choice -> choose(choice);
        case CStatement.Loop loop -> {
          walk(loop.start());
          evaluate(loop.lines(), loop.test());
          repeat(loop.body());
        }
        case CStatement.DoLoop loop -> {
          repeat(loop.body());
          evaluate(loop.lines(), loop.test());
        }
        case CStatement.MacroLoop loop -> repeat(loop.body());
        case CStatement.Return exit -> {
          Operand value = evaluate(exit.lines(), exit.value());
          if (!(value instanceof Operand.Known || value instanceof Operand.Unknown)) {
            result = value;
          }
          reached = false;
        }
        case CStatement.Goto jump -> {
          jumps.add(jump.label());
          reached = false;
        }
        case CStatement.Break exit -> {
          broke = true;
          reached = false;
        }
        default -> {}
      }
    }

    private void repeat(CStatement body) {
      boolean outer = broke;
      walk(body);
      broke = outer;
      reached = true;
    }

    private void branch(CStatement.If branch) {
      if (evaluate(branch.lines(), branch.test()) instanceof Operand.Known known) {
        walk(known.value() != 0 ? branch.then() : branch.otherwise());
        return;
      }
      if (fails(branch.then())) {
        evaluator.refuseIf(branch.test());
      }
      walk(branch.then());
      boolean afterThen = reached;
      reached = true;
      walk(branch.otherwise());
      reached |= afterThen;
    }

    private void choose(CStatement.Switch choice) {
      Operand selector = evaluate(choice.lines(), choice.selector());
      List<CStatement> body = choice.body();
      int fallback = body.indexOf(new CStatement.Default());
      int chosen = fallback;
      Set<Long> listed = new HashSet<>();
      for (int i = 0; i < body.size(); i++) {
        if (body.get(i) instanceof CStatement.Case label
            && evaluator.evaluate(label.low()) instanceof Operand.Known low
            && evaluator.evaluate(label.high()) instanceof Operand.Known high) {
          listed.addAll(List.of(low.value(), high.value()));
          evaluator.noteEquality(selector, low.value(), label.low());
          if (selector instanceof Operand.Known known
              && known.value() >= low.value()
              && known.value() <= high.value()) {
            chosen = i;
          }
        }
      }
      if (selector instanceof Operand.Direct(UserInput input) && !listed.isEmpty()) {
        input.uses.add(Use.SWITCHED_ON);
        if (fallback >= 0 && fails(new CStatement.Block(body.subList(fallback, body.size())))) {
          input.refusals.add(value -> listed.contains(value) ? 0 : 1);
        }
      }
      boolean certain = selector instanceof Operand.Known;
      boolean outer = broke;
      broke = certain ? chosen < 0 : fallback < 0;
      reached = false;
      for (int i = 0; i < body.size(); i++) {
        reached |= certain ? i == chosen : i == fallback || body.get(i) instanceof CStatement.Case;
        walk(body.get(i));
      }
      reached |= broke;
      broke = outer;
    }

    private Operand evaluate(CStatement.Lines lines, CExpression expression) {
      if (kernel.leads().isChanged(frame.unit().path(), lines.first(), lines.last())) {
        trace.distance = 0;
      }
      return evaluator.evaluate(expression);
    }
  }

  /** Whether a branch does little but give an error. */
  private static boolean fails(CStatement branch) {
    return switch (branch) {
      case CStatement.Block block ->
          block.statements().size() <= 4
              && block.statements().stream().anyMatch(HandlerWalk::fails);
      case CStatement.Goto jump -> true;
      case CStatement.Return exit -> exit.value().parts().anyMatch(HandlerWalk::isError);
      case CStatement.Evaluation each ->
          each.expression() instanceof CExpression.Assign assignment && isError(assignment.value());
      default -> false;
    };
  }

  private static boolean isError(CExpression value) {
    return value instanceof CExpression.Unary(String sign, CExpression.Name(String name))
        && sign.equals("-")
        && ERRNO.matcher(name).matches();
  }
}
