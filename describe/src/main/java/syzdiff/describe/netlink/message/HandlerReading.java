package syzdiff.describe.netlink.message;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;
import syzdiff.describe.c.CDefinition;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.c.CStatement;
import syzdiff.describe.c.CUnit;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.kernel.StaticValue;
import syzdiff.describe.netlink.message.FunctionWalk.Returned;
import syzdiff.describe.netlink.message.Symbolic.AttributePointer;
import syzdiff.describe.netlink.message.Symbolic.Known;
import syzdiff.describe.netlink.message.Symbolic.Parsed;
import syzdiff.describe.netlink.message.Symbolic.Place;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.UnitTypes;
import syzdiff.prog.api.Internal;

/**
 * What the handlers of one message, or of one kind's options, tell about it. It follows their calls
 * as far as they pass on parts of the message.
 */
@Internal
public final class HandlerReading {
  /** How a handler is given the attributes. */
  public enum Passing {
    /** A pointer to the message, or to the attribute that holds them. */
    WHOLE,
    /** The array that they were parsed into. */
    PARSED,
    /** An array of a tc message's attributes, with them in TCA_OPTIONS. */
    TC_OPTIONS,
    /** A pointer to the message, and the array as the next argument. */
    WHOLE_THEN_PARSED,
    /** A struct genl_info or a dump's struct netlink_callback. */
    INFO
  }

  private static final int TCA_OPTIONS = 2;
  private static final int MAX_DEPTH = 9;
  private static final int MAX_CALLS = 600;

  /** Whether these fail depends on the kernel's objects, whatever their code seems to say. */
  private static final Pattern LOOK_UP = Pattern.compile("_(lookup|find)(_by\\w+)?$");

  /** These build answers, or talk to hardware. */
  private static final Pattern OUTPUT =
      Pattern.compile("notif|_fill|_put|_send|offload|_hw_|^trace_|^pr_|_msg_size");

  private final PatchedKernel kernel;
  private final NetworkFunctions functions;
  private final Trail trail;
  private final Policies policies;
  private final Attribute root = new Attribute(null, 0, "");
  private final Deque<String> callers = new ArrayDeque<>();
  private final Map<Attribute, Set<Known>> loopTypes = new HashMap<>();
  private Symbolic messageType = Place.UNKNOWN;
  private int frames;
  private int calls;

  public HandlerReading(PatchedKernel kernel, Set<String> changedFunctions) {
    this.kernel = kernel;
    this.functions = new NetworkFunctions(kernel);
    this.trail = new Trail(changedFunctions);
    this.policies = new Policies(kernel);
  }

  /** For a handler that serves several types of message. */
  public HandlerReading ofType(long type) {
    messageType = Symbolic.of(type);
    return this;
  }

  /** Takes a pointer to a policy, which may be null. */
  public HandlerReading policy(StaticValue pointer) {
    pointer.symbol().ifPresent(policy -> policies.apply(policy, root));
    return this;
  }

  /** Takes the name of a policy. */
  public HandlerReading policy(UnitTypes unit, String name) {
    policies.apply(unit, name, root);
    return this;
  }

  /** Adds an attribute that the handler leaves to shared code. */
  public void mention(UnitTypes unit, String constant) {
    kernel.units().of(unit).constant(constant).ifPresent(number -> root.child(number, constant));
  }

  /** Reads a handler, if there is one, which gets the attributes as its argument of that index. */
  public HandlerReading handler(Optional<Symbol> handler, int argument, Passing passing) {
    handler.flatMap(functions::of).ifPresent(function -> read(function, argument, passing));
    return this;
  }

  /** Likewise, but learns only attributes and values from it, since its rules are for changes. */
  public HandlerReading skim(Optional<Symbol> handler, int argument, Passing passing) {
    int refusals = trail.refusals.size();
    int forks = trail.forks.size();
    handler(handler, argument, passing);
    trail.refusals.subList(refusals, trail.refusals.size()).clear();
    trail.forks.subList(forks, trail.forks.size()).clear();
    return this;
  }

  /**
   * Reads a function that chooses among tables of operations, and then the init function of each.
   */
  public HandlerReading selector(Optional<Symbol> select, int argument, int initArgument) {
    for (CDefinition function : select.flatMap(functions::of).stream().toList()) {
      PathCondition outside = trail.guard;
      for (Returned outcome : read(function, argument, Passing.PARSED)) {
        trail.guard = outcome.guard();
        trail.noteFork(trail.guard, function.name(), true);
        if (outcome.value() instanceof Place(String name)) {
          Optional<StaticValue> operations =
              function
                  .unit()
                  .types()
                  .variable(name)
                  .map(kernel::value)
                  .or(() -> kernel.binary().symbols().named(name).flatMap(kernel::value));
          handler(operations.flatMap(o -> o.field("init").symbol()), initArgument, Passing.PARSED);
        }
      }
      trail.guard = outside;
    }
    return this;
  }

  /** Forgets the attributes of a policy for many commands that this one's code never looks at. */
  public void keepOnlyUsed() {
    if (root.children.values().stream().anyMatch(child -> child.mentioned)) {
      root.children.values().removeIf(child -> !child.mentioned);
    }
  }

  public boolean foundHeader() {
    return root.struct != null;
  }

  private List<Returned> read(CDefinition function, int argument, Passing passing) {
    calls = 0;
    List<Symbolic> arguments = new ArrayList<>();
    while (arguments.size() < argument) {
      arguments.add(Place.UNKNOWN);
    }
    arguments.add(
        switch (passing) {
          case WHOLE, WHOLE_THEN_PARSED -> new AttributePointer(root);
          case PARSED -> new Parsed(root);
          case TC_OPTIONS -> {
            Attribute message = new Attribute(null, 0, "");
            message.children.put((long) TCA_OPTIONS, root);
            yield new Parsed(message);
          }
          case INFO -> {
            trail.write("info.nlh", new AttributePointer(root));
            trail.write("info.attrs", new Parsed(root));
            yield new Place("info");
          }
        });
    if (passing == Passing.WHOLE_THEN_PARSED) {
      arguments.add(new Parsed(root));
    }
    return call(function, arguments);
  }

  Symbolic invoke(Evaluator caller, CExpression.Invocation call) {
    String name = call.name();
    List<Symbolic> arguments = call.arguments().stream().map(caller::value).toList();
    Symbolic known = new Helpers(this, caller, call, arguments).result();
    if (known != null || name.isEmpty()) {
      return known == null ? Place.UNKNOWN : known;
    }
    CUnit unit = caller.unit();
    if (Character.isUpperCase(name.charAt(0))) {
      OptionalLong constant =
          arguments.stream().allMatch(Known.class::isInstance)
              ? unit.constant(call)
              : OptionalLong.empty();
      return constant.isPresent()
          ? Symbolic.of(constant.getAsLong())
          : expand(unit, name, arguments).orElse(Place.UNKNOWN);
    }
    boolean pointer = arguments.stream().anyMatch(each -> caller.contents(each).isPointer());
    boolean concerned =
        arguments.stream()
            .anyMatch(a ->
                a instanceof Place(String key) ? trail.holdsMessage(key) : a.dependsOnMessage());
    if (!concerned
        || callers.size() >= MAX_DEPTH
        || callers.contains(name)
        || calls >= MAX_CALLS
        || OUTPUT.matcher(name).find()) {
      return Place.UNKNOWN;
    }
    // A struct that was filled from the message stands for it.
    boolean wide =
        pointer
            || arguments.stream()
                .anyMatch(a -> a instanceof Place(String key) && trail.holdsMessage(key));
    Optional<CDefinition> callee =
        functions
            .in(unit, name)
            .or(() -> functions.exported(name, wide ? ".*" : ownDirectory(unit)));
    if (callee.isEmpty()) {
      return expand(unit, name, arguments).orElse(Place.UNKNOWN);
    }
    calls++;
    if (LOOK_UP.matcher(name).find()) {
      int refusals = trail.refusals.size();
      call(callee.get(), arguments);
      trail.refusals.subList(refusals, trail.refusals.size()).clear();
      return Place.UNKNOWN;
    }
    PathCondition entry = trail.guard;
    Symbolic result = null;
    for (Returned outcome : call(callee.get(), arguments).reversed()) {
      List<Symbolic> conditions = outcome.guard().conditionsBeyond(entry);
      result = result == null ? outcome.value() : Trail.choose(conditions, outcome.value(), result);
    }
    return result == null ? Place.UNKNOWN : result;
  }

  /** Plain numbers are followed only within a subsystem, as a pattern for the callee's path. */
  private static String ownDirectory(CUnit unit) {
    String directory = unit.path().replaceFirst("[^/]*$", "");
    return directory.matches("net/(core|ipv[46])/") ? "" : Pattern.quote(directory) + ".*";
  }

  Optional<Symbolic> expand(CUnit unit, String name, List<Symbolic> arguments) {
    if (callers.contains(name)) {
      return Optional.empty();
    }
    return unit.macro(name)
        .filter(macro -> macro.takesArguments() || arguments.isEmpty())
        .map(macro -> {
          callers.push(name);
          List<String> parameters = macro.parameters();
          Symbolic value =
              enter(ExpressionTypes.inMacro(unit, parameters), parameters, arguments)
                  .value(macro.body());
          callers.pop();
          return value;
        });
  }

  private List<Returned> call(CDefinition function, List<Symbolic> arguments) {
    callers.push(function.name());
    List<String> parameters = function.parameters().stream().map(CStatement.Local::name).toList();
    Evaluator evaluator = enter(ExpressionTypes.in(function), parameters, arguments);
    List<Returned> outcomes = new FunctionWalk(function, trail, evaluator).run();
    callers.pop();
    return outcomes;
  }

  private Evaluator enter(
      ExpressionTypes types, List<String> parameters, List<Symbolic> arguments) {
    Evaluator evaluator = new Evaluator(this, types, ++frames + ":");
    for (int i = 0; i < Math.min(arguments.size(), parameters.size()); i++) {
      if (!arguments.get(i).equals(Place.UNKNOWN)) {
        evaluator.assign(new CExpression.Name(parameters.get(i)), arguments.get(i));
      }
    }
    return evaluator;
  }

  Symbolic typeOf(Attribute attribute) {
    Set<Known> seen = loopTypes.get(attribute);
    if (seen != null) {
      return new Symbolic.LoopType(seen);
    }
    return attribute.parent == null ? Place.UNKNOWN : new Known(attribute.number, attribute.name);
  }

  Symbolic messageType() {
    return messageType;
  }

  Map<Attribute, Set<Known>> loopTypes() {
    return loopTypes;
  }

  Policies policies() {
    return policies;
  }

  Trail trail() {
    return trail;
  }

  Attribute root() {
    return root;
  }
}
