package syzdiff.repro.output;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.executor.encoding.Outputs;
import syzdiff.prog.api.Internal;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.program.Allocator;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Defaults;
import syzdiff.prog.program.Lengths;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.ResourceType;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/** Adds calls that read the state of what a call has made or worked on. For one thread's use. */
@Internal
public final class ReadBack {
  private static final int GETTERS = 3;
  private static final int ROUNDS_AT_ONCE = 3;
  private static final int SWEPT_GETTERS = 3;
  private static final int MAX_COMMANDS = 8;

  /** Calls that answer in their return value, in a reply or in a structure of their own. */
  private static final Pattern ASKS = Pattern.compile("(?i).*([$_]get|_dump|recv).*");

  /** Each step towards a more general kind of resource makes its calls this much less likely. */
  private static final double GENERAL_WEIGHT = 0.3;

  private static final int OPTION_ROOM = 256;
  private static final int REPLY_ROOM = 8192;
  private static final long MSG_DONTWAIT = 0x40;

  /** No program has a variable with this number. */
  private static final int NEW_VARIABLE = 1 << 12;

  private record Getter(Syscall call, double weight) {}

  private final Target target;
  private final Set<Syscall> enabled;
  private final Generator generator;
  private final Map<Resource, List<Getter>> getters = new HashMap<>();

  /** {@code generator} makes the {@code enabled} calls. */
  public ReadBack(Target target, Set<Syscall> enabled, Generator generator) {
    this.target = target;
    this.enabled = enabled;
    this.generator = generator;
  }

  /** Whether the call's description says that it returns data. */
  public static boolean returnsData(Syscall call) {
    return Outputs.areReplies(call)
        || (!call.isPseudo()
            && call.args().stream()
                .anyMatch(arg ->
                    arg.type() instanceof PointerType pointer
                        && pointer.direction() != Direction.IN));
  }

  /** The program, and then a few calls that read the resources of its call {@code index}. */
  public Program after(Program program, int index, Dice dice) {
    return after(program, index, dice, Stream::of);
  }

  private Program after(
      Program program, int index, Dice dice, Function<Call, Stream<Call>> variants) {
    List<Call> calls = new ArrayList<>(program.calls());
    Call call = calls.get(index);
    if (call.syscall().result() != null && call.result() == Call.NONE) {
      call = call.withResult(NEW_VARIABLE);
      calls.set(index, call);
    }
    BitSet variables = call.usedVariables();
    variables.or(call.definedVariables());
    List<Call> added = new ArrayList<>(sameOption(call).stream().toList());
    if (!variables.isEmpty()) {
      int variable = dice.pick(variables.stream().boxed().toList());
      for (Call creator : calls) {
        kindOf(creator, variable)
            .ifPresent(kind -> added.addAll(reads(creator, kind, variable, dice)));
      }
    }
    Allocator allocator = new Allocator();
    calls.forEach(allocator::reserve);
    added.stream().flatMap(variants).forEach(getter -> calls.add(allocator.place(getter)));
    return new Program(calls);
  }

  /**
   * The program with many such calls straight after its call {@code index}, before a later one can
   * write what that has left unset. Such runs are rare, so the first getters ask each question that
   * they can.
   */
  public Program atOnce(Program program, int index, Dice dice) {
    Program start = program.retainIndices(call -> call <= index);
    Set<Syscall> swept = new HashSet<>();
    for (int round = 0; round < ROUNDS_AT_ONCE; round++) {
      start =
          after(
              start,
              index,
              dice,
              getter ->
                  swept.size() < SWEPT_GETTERS && swept.add(getter.syscall())
                      ? withEachCommand(getter)
                      : Stream.of(getter));
    }
    List<Call> calls = new ArrayList<>(start.calls());
    calls.addAll(program.calls().subList(index + 1, program.size()));
    return new Program(calls);
  }

  /** The call with each value of its first argument that is one of a few alternatives. */
  private static Stream<Call> withEachCommand(Call call) {
    for (int i = 0; i < call.args().size(); i++) {
      int index = i;
      if (call.args().get(i).type() instanceof FlagsType commands
          && !commands.isBitmask()
          && commands.flags().size() <= MAX_COMMANDS) {
        return commands.flags().stream().map(command -> withNumber(call, index, command.value()));
      }
    }
    return Stream.of(call);
  }

  private static Optional<Resource> kindOf(Call creator, int variable) {
    if (creator.result() == variable) {
      return Optional.ofNullable(creator.syscall().result());
    }
    return creator.find(ResourceArg.class).stream()
        .filter(arg -> arg.defines() == variable)
        .map(arg -> arg.type().resource())
        .findFirst();
  }

  private List<Call> reads(Call creator, Resource kind, int variable, Dice dice) {
    List<Getter> choices = getters.computeIfAbsent(kind, this::gettersOf);
    List<Call> reads = new ArrayList<>();
    for (int i = 0; i < Math.min(GETTERS, choices.size() + 1) && !choices.isEmpty(); i++) {
      Syscall getter = dice.pickWeighted(choices, Getter::weight).call();
      generator.generate(dice, List.of(getter)).calls().reversed().stream()
          .filter(made -> made.syscall().equals(getter))
          .findFirst()
          .ifPresent(made -> reads.add(on(made, kind, variable)));
    }
    if (Descriptors.protocolOf(creator).isPresent()) {
      // The first finds the reply to the program's request, and the last that to a getter.
      plain("recvfrom", variable, REPLY_ROOM)
          .map(call -> withNumber(call, 3, MSG_DONTWAIT))
          .ifPresent(receive -> {
            reads.addFirst(receive);
            reads.add(receive);
          });
    }
    return reads;
  }

  private List<Getter> gettersOf(Resource kind) {
    List<Getter> found = new ArrayList<>();
    double share = 1;
    for (Resource general : kind.lineage()) {
      List<Syscall> calls =
          target.consumers(general).stream()
              .filter(enabled::contains)
              .filter(call ->
                  ASKS.matcher(call.name()).matches() || (returnsData(call) && !call.isPseudo()))
              .filter(call ->
                  call.inputs().stream()
                      .allMatch(input -> kind.isA(input) || !input.specialValues().isEmpty()))
              .filter(call ->
                  call.args().stream()
                      .anyMatch(arg ->
                          arg.type() instanceof ResourceType use && kind.isA(use.resource())))
              .toList();
      for (Syscall call : calls) {
        found.add(new Getter(call, share / calls.size()));
      }
      share *= calls.isEmpty() ? 1 : GENERAL_WEIGHT;
    }
    return found;
  }

  /** The call with the variable wherever it fits, and with no other. */
  private static Call on(Call call, Resource kind, int variable) {
    return Site.rewrite(
        call.withResult(Call.NONE),
        site ->
            site.arg() instanceof ResourceArg arg
                ? arg.defining(Call.NONE)
                    .withUse(
                        arg.direction() != Direction.OUT && kind.isA(arg.type().resource())
                            ? variable
                            : Call.NONE)
                : site.arg());
  }

  /** For a setsockopt, the getsockopt of the same option. */
  private Optional<Call> sameOption(Call call) {
    if (call.syscall().callName().equals("setsockopt")
        && call.args().size() > 2
        && call.args().getFirst() instanceof ResourceArg socket
        && call.args().get(1) instanceof NumberArg level
        && call.args().get(2) instanceof NumberArg name) {
      return plain("getsockopt", socket.uses(), OPTION_ROOM)
          .map(get -> withNumber(withNumber(get, 1, level.value()), 2, name.value()));
    }
    return Optional.empty();
  }

  /** The call with no variant, on a descriptor, with buffers of this size. */
  private Optional<Call> plain(String name, int variable, int room) {
    return target
        .syscall(name)
        .filter(enabled::contains)
        .map(syscall -> {
          List<Arg> args =
              syscall.args().stream().map(arg -> Defaults.of(arg.type(), Direction.IN)).toList();
          return Lengths.assign(
              Site.rewrite(
                  new Call(syscall, args),
                  site ->
                      switch (site.arg()) {
                        case ResourceArg descriptor when site.parent() == null ->
                            descriptor.withUse(variable);
                        case DataArg buffer when buffer.type().isVariable() -> buffer.resized(room);
                        default -> site.arg();
                      }));
        });
  }

  private static Call withNumber(Call call, int index, long value) {
    return index < call.args().size() && call.args().get(index) instanceof NumberArg number
        ? call.withArg(index, number.withValue(value))
        : call;
  }
}
