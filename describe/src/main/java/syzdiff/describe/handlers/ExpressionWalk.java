package syzdiff.describe.handlers;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import syzdiff.describe.c.Arithmetic;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.handlers.Operand.Derived;
import syzdiff.describe.handlers.Operand.Direct;
import syzdiff.describe.handlers.Operand.Known;
import syzdiff.describe.handlers.UserInput.Use;
import syzdiff.patchfocus.dwarf.CType;

/** Evaluates the expressions of one function, and notes on each input what they do with it. */
final class ExpressionWalk {
  private static final int MAX_MACRO_DEPTH = 8;
  private static final Set<String> ORDERS = Set.of("<", ">", "<=", ">=");

  /** These give their last argument, as far as it matters here. */
  private static final Set<String> TRANSPARENT =
      Set.of(
          """
          likely unlikely READ_ONCE u64_to_user_ptr compat_ptr USER_SOCKPTR KERNEL_SOCKPTR
          no_free_ptr WARN_ON WARN_ON_ONCE\
          """
              .split("\\s"));

  /**
   * The walk's way into another function. It replaces an argument that the function copies into.
   */
  interface Callees {
    Operand call(String name, List<Operand> arguments);
  }

  private final CallFrame frame;
  private final HandlerTrace trace;
  private final Map<String, Long> fixed;
  private final Callees callees;
  private final KernelHelpers helpers;
  private final IdentityHashMap<CExpression, Operand> evaluated = new IdentityHashMap<>();
  private int macroDepth;

  ExpressionWalk(CallFrame frame, HandlerTrace trace, Map<String, Long> fixed, Callees callees) {
    this.frame = frame;
    this.trace = trace;
    this.fixed = fixed;
    this.callees = callees;
    helpers = new KernelHelpers(frame, trace);
  }

  Operand evaluate(CExpression expression) {
    Operand value = place(expression);
    if (value instanceof Direct(UserInput input)) {
      if (!input.is(Use.ASSIGNED)) {
        input.uses.add(Use.READ);
      }
      Long only = fixed.get(input.path);
      value = only == null ? value : new Known(only, true);
    }
    evaluated.put(expression, value);
    return value;
  }

  /**
   * What a variable may keep. A plain constant does not last, as both sides of a branch are run.
   */
  static Operand lasting(Operand value) {
    return value instanceof Known known && !known.selected() ? Operand.Unknown.VALUE : value;
  }

  /** Notes that the call fails if a condition, which was just evaluated, holds. */
  void refuseIf(CExpression test) {
    Operand value = evaluated.getOrDefault(test, Operand.Unknown.VALUE);
    UserInput input = value.source();
    LongUnaryOperator formula = value.function();
    if (input != null && formula != null) {
      input.refusals.add(formula);
    } else if (test instanceof CExpression.Binary either && either.operator().equals("||")) {
      refuseIf(either.left());
      refuseIf(either.right());
    } else if (test instanceof CExpression.Invocation call && TRANSPARENT.contains(call.name())) {
      call.arguments().forEach(this::refuseIf);
    }
  }

  void noteEquality(Operand value, long constant, CExpression source) {
    UserInput input = value.source();
    if (input != null) {
      (value instanceof Direct ? input.equalities : input.partialEqualities)
          .putIfAbsent(constant, new UserInput.Named(constant, source, frame.unit()));
    }
  }

  /** Evaluates without counting an input as read. */
  private Operand place(CExpression expression) {
    return switch (expression) {
      case CExpression.Literal literal -> new Known(literal.value(), false);
      case CExpression.Name name -> {
        Operand value = frame.get(name);
        yield value != null ? value : constant(name);
      }
      case CExpression.Cast cast -> {
        Operand value = evaluate(cast.operand());
        CallFrame.adopt(value, frame.typeOf(cast));
        yield value;
      }
      case CExpression.Access access -> member(access);
      case CExpression.Unary unary -> unary(unary);
      case CExpression.Binary binary -> binary(binary);
      case CExpression.Assign assignment ->
          assign(
              assignment.target(), evaluate(assignment.value()), assignment.operator().isEmpty());
      case CExpression.Increment increment -> place(increment.target());
      case CExpression.Subscript subscript -> element(subscript);
      case CExpression.Choice choice -> {
        if (evaluate(choice.test()) instanceof Known known) {
          yield evaluate(known.value() != 0 ? choice.yes() : choice.no());
        }
        Operand yes = evaluate(choice.yes());
        Operand no = evaluate(choice.no());
        yield yes.source() != null ? yes : no.source() != null ? no : Operand.Unknown.VALUE;
      }
      case CExpression.Invocation call -> call(call);
      default -> Operand.Unknown.VALUE;
    };
  }

  private Operand constant(CExpression expression) {
    OptionalLong value = frame.unit().constant(expression);
    return value.isPresent() ? new Known(value.getAsLong(), false) : Operand.Unknown.VALUE;
  }

  private Operand member(CExpression.Access access) {
    Operand stored = frame.get(access);
    if (stored != null) {
      return stored;
    }
    Operand owner = place(access.owner());
    if (owner instanceof Operand.UserAddress(UserInput whole, UserInput part)) {
      return new Operand.UserAddress(whole, member(part, access.member()));
    }
    if (owner instanceof Operand.Holder holder) {
      return holder.members().getOrDefault(access.member(), Operand.Unknown.VALUE);
    }
    if (!(owner instanceof Direct(UserInput input))) {
      return Operand.Unknown.VALUE;
    }
    if (input.type instanceof CType.Struct struct) {
      // A name such as ifr_flags is a macro for a path through a union.
      List<String> path =
          struct.member(access.member()).isPresent()
              ? List.of(access.member())
              : frame.unit().memberPath(access.member());
      UserInput member = input;
      for (String step : path) {
        member = member(member, step);
      }
      return new Direct(member);
    }
    if (CallFrame.target(frame.typeOf(access.owner())) instanceof CType.Struct struct) {
      UserInput whole = input.pointeeAs(struct);
      return new Operand.UserAddress(whole, member(whole, access.member()));
    }
    return owner; // A member of a sockptr_t.
  }

  private static UserInput member(UserInput owner, String name) {
    UserInput member = owner.touch(name);
    member.type = CallFrame.memberType(owner.type, name);
    return member;
  }

  private Operand element(CExpression.Subscript subscript) {
    Operand whole = evaluate(subscript.array());
    evaluate(subscript.index());
    if (!(whole instanceof Direct(UserInput array))) {
      return Operand.Unknown.VALUE;
    }
    UserInput element = array.type instanceof CType.Array ? array.touch("[]") : array;
    element.adopt(CallFrame.target(array.type));
    return new Direct(element);
  }

  private Operand unary(CExpression.Unary unary) {
    LongUnaryOperator operator = Arithmetic.unary(unary.operator());
    if (operator == null) {
      return place(unary.operand());
    }
    Operand value = evaluate(unary.operand());
    if (value instanceof Known known) {
      return new Known(operator.applyAsLong(known.value()), known.selected());
    }
    UserInput input = value.source();
    LongUnaryOperator inner = value.function();
    return input == null
        ? Operand.Unknown.VALUE
        : new Derived(input, inner == null ? null : inner.andThen(operator));
  }

  private Operand binary(CExpression.Binary binary) {
    String name = binary.operator();
    LongBinaryOperator operator = Arithmetic.binary(name);
    Operand left = evaluate(binary.left());
    if (decides(name, left)) {
      return left;
    }
    Operand right = evaluate(binary.right());
    if (operator == null || decides(name, right)) {
      return right;
    }
    if (left instanceof Known a && right instanceof Known b) {
      return new Known(operator.applyAsLong(a.value(), b.value()), a.selected() || b.selected());
    }
    noteConstant(name, left, right, binary.right());
    noteConstant(name, right, left, binary.left());
    UserInput input = left.source() != null ? left.source() : right.source();
    LongUnaryOperator a = left.function();
    LongUnaryOperator b = right.function();
    if (input == null) {
      return Operand.Unknown.VALUE;
    }
    return a != null && b != null && (right.source() == null || input.equals(right.source()))
        ? new Derived(
            input, value -> operator.applyAsLong(a.applyAsLong(value), b.applyAsLong(value)))
        : new Derived(input, null);
  }

  private static boolean decides(String operator, Operand side) {
    return side instanceof Known known && operator.equals(known.value() == 0 ? "&&" : "||");
  }

  private void noteConstant(String operator, Operand value, Operand other, CExpression source) {
    if (!(other instanceof Known(long constant, boolean selected)) || selected) {
      return;
    }
    UserInput tested =
        (value instanceof Direct || value.function() == null) ? value.source() : null;
    if (operator.equals("==") || operator.equals("!=")) {
      noteEquality(value, constant, source);
    } else if (value instanceof Direct(UserInput input) && ORDERS.contains(operator)) {
      input.bounds.add(constant);
    } else if (tested != null && operator.equals("&")) {
      tested.bits |= constant < 0 ? ~constant : constant;
    }
  }

  private Operand assign(CExpression target, Operand value, boolean whole) {
    Operand old = place(target);
    if (target instanceof CExpression.Access access) {
      if (old instanceof Direct(UserInput member) && frame.get(target) == null) {
        KernelHelpers.noteResult(member, value);
        return value;
      }
      trace.assignedMembers.add(access.member());
    }
    UserInput input = old.source();
    if (!whole && input != null) {
      frame.put(target, new Derived(input, null));
      return value;
    }
    // A default on some other path must not hide what the input does on this one.
    boolean informs = !(lasting(value) instanceof Operand.Unknown || value instanceof Derived);
    if (old.source() == null || informs) {
      frame.put(target, whole ? lasting(value) : Operand.Unknown.VALUE);
    }
    return value;
  }

  private Operand callFunction(CExpression.Invocation call, List<Operand> values) {
    if (call.name().isEmpty() || frame.declares(call.name())) {
      values.stream()
          .map(Operand::source)
          .filter(Objects::nonNull)
          .forEach(input -> input.uses.add(Use.PASSED_ON));
      return Operand.Unknown.VALUE;
    }
    List<Operand> after = new ArrayList<>(values);
    for (int i = 0; i < values.size(); i++) {
      Map<String, Operand> inputs = frame.inputsIn(call.arguments().get(i));
      if (values.get(i) instanceof Operand.Unknown && !inputs.isEmpty()) {
        after.set(i, new Operand.Holder(inputs));
      }
    }
    Operand result = callees.call(call.name(), after);
    for (int i = 0; i < values.size(); i++) {
      CType type = frame.typeOf(call.arguments().get(i));
      if (after.get(i) instanceof Direct
          && !after.get(i).equals(values.get(i))
          && !(type instanceof CType.Int)) {
        frame.put(call.arguments().get(i), after.get(i));
      }
    }
    return result;
  }

  private Operand call(CExpression.Invocation call) {
    String name = call.name();
    List<CExpression> arguments = call.arguments();
    if (!arguments.isEmpty() && (name.equals("sizeof") || name.equals("ARRAY_SIZE"))) {
      CType type = frame.typeOf(arguments.getFirst());
      long unit = name.equals("sizeof") ? 1 : Math.max(1, CallFrame.target(type).size());
      return type.size() > 0 ? new Known(type.size() / unit, false) : Operand.Unknown.VALUE;
    }
    if (!arguments.isEmpty() && TRANSPARENT.contains(name)) {
      return evaluate(arguments.getLast());
    }
    if (arguments.size() == 2 && name.equals("WRITE_ONCE")) {
      return assign(arguments.getFirst(), evaluate(arguments.getLast()), true);
    }
    List<Operand> values = arguments.stream().map(this::evaluate).toList();
    Operand known = helpers.apply(call, values);
    if (known != null) {
      return known;
    }
    boolean constants = values.stream().allMatch(v -> v instanceof Known k && !k.selected());
    if ((constants || name.startsWith("_IO")) && constant(call) instanceof Known value) {
      return value;
    }
    boolean informed = values.stream().anyMatch(value -> !(value instanceof Operand.Unknown));
    Optional<CExpression> body =
        informed && macroDepth < MAX_MACRO_DEPTH ? frame.unit().expand(call) : Optional.empty();
    if (body.isEmpty()) {
      return callFunction(call, values);
    }
    macroDepth++;
    Operand value = evaluate(body.get());
    macroDepth--;
    return value;
  }
}
