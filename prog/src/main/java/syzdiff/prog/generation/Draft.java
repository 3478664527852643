package syzdiff.prog.generation;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Allocator;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Dependencies;
import syzdiff.prog.program.FileNames;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.AnyTypes;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.Syscall;

/**
 * A program being edited. Unlike in a {@link Program}, every resource that a call makes has a
 * variable of its own, so that a new call can use any of them.
 */
public final class Draft {
  private final Generator generator;
  private final Dice dice;
  private final List<Call> calls = new ArrayList<>();
  private final List<Boolean> pinned = new ArrayList<>();
  private int nextVariable;

  Draft(Generator generator, Dice dice, Program program) {
    this.generator = generator;
    this.dice = dice;
    splice(0, program);
  }

  public int size() {
    return calls.size();
  }

  public Call call(int index) {
    return calls.get(index);
  }

  /** Protects a call and its creators from being cut when the draft is too long. */
  public void pin(int index) {
    pinned.set(index, true);
  }

  /** Where the first pinned call is now, or -1. */
  public int firstPinned() {
    return pinned.indexOf(true);
  }

  /** The given call and its creators. */
  public BitSet withCreators(int index) {
    return new Dependencies(calls).withCreators(index);
  }

  /** Adds a call after the creators that it needs, and returns its index. */
  public int insert(int position, Syscall syscall) {
    return insert(position, syscall, new Scope(calls.subList(0, position)));
  }

  /** Adds a call of the chooser's choice. */
  public int insertAny(int position) {
    List<Syscall> context = calls.subList(0, position).stream().map(Call::syscall).toList();
    return insert(position, generator.chooser().next(dice, context));
  }

  /**
   * Adds a call on a resource that the anchor uses or makes, on a sibling from the same creator, or
   * on one of its files. If there is none at that position, the call is related by kind only.
   */
  public int insertRelated(int position, int anchor) {
    Scope scope = new Scope(calls.subList(0, position));
    List<Variable> resources = scope.resourcesOf(calls.get(anchor));
    List<String> files = FileNames.of(calls.get(anchor));
    List<Syscall> candidates = List.of();
    if (!files.isEmpty() && (resources.isEmpty() || dice.oneIn(3))) {
      scope.insistOn(dice.pick(files));
      candidates = generator.usable().takingFileNames();
    } else if (!resources.isEmpty()) {
      Variable resource = dice.pick(resources);
      scope.insistOn(resource);
      candidates = generator.usable().someConsumers(dice, resource.kind());
    }
    Syscall syscall =
        candidates.isEmpty()
            ? generator.chooser().next(dice, List.of(calls.get(anchor).syscall()))
            : generator.chooser().among(dice, candidates);
    return insert(position, syscall, scope);
  }

  /** Adds a call on any resource that is open at that position, and returns its index. */
  @Internal
  public int insertOnAny(int position) {
    Scope scope = new Scope(calls.subList(0, position));
    List<Variable> open = scope.open();
    if (open.isEmpty()) {
      return insertAny(position);
    }
    Variable resource = dice.pick(open);
    scope.insistOn(resource);
    List<Syscall> candidates = generator.usable().someConsumers(dice, resource.kind());
    return candidates.isEmpty()
        ? insertAny(position)
        : insert(position, generator.chooser().among(dice, candidates), scope);
  }

  /** Adds all calls of a program, with variables of their own. */
  public void splice(int position, Program program) {
    int base = nextVariable;
    program.calls().forEach(call -> nextVariable += call.definedVariables().cardinality());
    List<Call> added = new ArrayList<>();
    for (Call call : program.calls()) {
      added.add(nameOutputs(base == 0 ? call : renumber(call, v -> v + base, v -> v + base)));
    }
    add(position, added);
  }

  /**
   * Adds a range of another program's calls. For what they use of its earlier calls, they get like
   * resources of this draft: mostly those that the pinned call works on.
   */
  @Internal
  public void borrow(int position, Program program, int from, int to) {
    Scope ours = new Scope(calls.subList(0, position));
    Scope theirs = new Scope(program.calls().subList(0, from));
    int base = nextVariable;
    program.calls().forEach(call -> nextVariable += call.definedVariables().cardinality());
    Map<Integer, Integer> substitutes = new HashMap<>();
    for (Variable variable : theirs.variables()) {
      substitute(ours, variable.kind())
          .ifPresent(like -> substitutes.put(variable.number(), like.number()));
    }
    List<Call> added = new ArrayList<>();
    for (Call call : program.calls().subList(from, to)) {
      added.add(
          nameOutputs(renumber(call, v -> substitutes.getOrDefault(v, v + base), v -> v + base)));
    }
    add(position, added);
  }

  /** An open resource of that kind, or else of the nearest more general one. */
  private Optional<Variable> substitute(Scope scope, Resource wanted) {
    List<Variable> open = List.of();
    for (Resource kind = wanted; kind != null && open.isEmpty(); kind = kind.parent()) {
      open = scope.open(kind);
    }
    List<Variable> close =
        firstPinned() < 0
            ? List.of()
            : scope.resourcesOf(calls.get(firstPinned())).stream().filter(open::contains).toList();
    List<Variable> choices = close.isEmpty() || dice.oneIn(4) ? open : close;
    return choices.isEmpty() ? Optional.empty() : Optional.of(dice.pick(choices));
  }

  /** Repeats a call at a later position, on the same resources. */
  public void duplicate(int index, int position) {
    add(position, List.of(renumber(calls.get(index), v -> v, v -> nextVariable++)));
  }

  /** Removes a call. Those that used its resources get default values. */
  public void remove(int index) {
    calls.remove(index);
    pinned.remove(index);
  }

  /** Changes a call, adds creators for any new resources before it, and returns its new index. */
  public int change(int index, Function<ArgMaker, Call> change) {
    Scope scope = new Scope(calls.subList(0, index));
    CallMaker maker = new CallMaker(this, scope, index, index + 1);
    calls.set(index, maker.complete(change.apply(maker.argMaker(calls.get(index).syscall()))));
    add(index, maker.creators());
    return index + maker.creators().size();
  }

  /** The program, cut to {@link Program#MAX_CALLS}. */
  public Program finish() {
    if (size() > Program.MAX_CALLS) {
      Dependencies dependencies = new Dependencies(calls);
      BitSet needed = new BitSet();
      IntStream.range(0, size())
          .filter(pinned::get)
          .forEach(i -> needed.or(dependencies.withCreators(i)));
      for (int i = size() - 1; i >= 0 && size() > Program.MAX_CALLS; i--) {
        if (!needed.get(i)) {
          remove(i);
        }
      }
    }
    return new Program(calls.subList(0, Math.min(size(), Program.MAX_CALLS)));
  }

  Generator generator() {
    return generator;
  }

  Dice dice() {
    return dice;
  }

  /** An allocator that knows the memory of all calls but those in the given range. */
  Allocator memoryOutside(int from, int to) {
    Allocator memory = new Allocator();
    calls.subList(0, from).forEach(memory::reserve);
    calls.subList(to, size()).forEach(memory::reserve);
    return memory;
  }

  /** Gives a variable to each resource that the call makes and that has none. */
  Call nameOutputs(Call call) {
    if (call.syscall().outputs().isEmpty()) {
      return call;
    }
    boolean unnamed = call.result() == Call.NONE && call.syscall().result() != null;
    return Site.rewrite(
        unnamed ? call.withResult(nextVariable++) : call,
        site ->
            site.arg() instanceof ResourceArg arg
                    && arg.direction() != Direction.IN
                    && !arg.type().resource().equals(AnyTypes.RESOURCE)
                    && !arg.definesVariable()
                ? arg.defining(nextVariable++)
                : site.arg());
  }

  private int insert(int position, Syscall syscall, Scope scope) {
    CallMaker maker = new CallMaker(this, scope, position, position);
    Call call = echo(maker.make(syscall), position, maker);
    add(position, List.of(call));
    add(position, maker.creators());
    return position + maker.creators().size();
  }

  /** Half of the time, repeats the input of a call whose resources exist at this position. */
  private Call echo(Call call, int position, CallMaker maker) {
    if (dice.oneIn(2)) {
      return call;
    }
    List<Call> echoes = new ArrayList<>();
    for (int other = 0; other < size(); other++) {
      Optional<Call> echo = Echoes.of(call, calls.get(other));
      if (echo.isPresent() && withCreators(other).previousSetBit(other - 1) < position) {
        echoes.add(echo.get());
      }
    }
    return echoes.isEmpty() ? call : maker.complete(maker.place(dice.pick(echoes)));
  }

  private void add(int position, List<Call> added) {
    calls.addAll(position, added);
    pinned.addAll(position, Collections.nCopies(added.size(), false));
  }

  private static Call renumber(
      Call call, UnaryOperator<Integer> uses, UnaryOperator<Integer> defines) {
    return Site.rewrite(
        call.result() == Call.NONE ? call : call.withResult(defines.apply(call.result())),
        site -> {
          if (!(site.arg() instanceof ResourceArg arg)) {
            return site.arg();
          }
          ResourceArg used = arg.usesVariable() ? arg.withUse(uses.apply(arg.uses())) : arg;
          return arg.definesVariable() ? used.defining(defines.apply(arg.defines())) : used;
        });
  }
}
