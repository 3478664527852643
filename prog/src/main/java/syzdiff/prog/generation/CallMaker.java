package syzdiff.prog.generation;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import syzdiff.prog.linux.FileCalls;
import syzdiff.prog.linux.Netfilter;
import syzdiff.prog.linux.Neutralizer;
import syzdiff.prog.program.Allocator;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.FileNames;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.IntType;
import syzdiff.prog.types.ProcType;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.Syscall;

/** Makes or completes one call of a draft, and on the way the creators of what that call needs. */
final class CallMaker {
  /** Deep enough for chains like device, VM, vCPU. */
  private static final int MAX_CHAIN = 5;

  /** A struct full of resources must not fill the program with their creators. */
  private static final int MAX_CREATORS = 8;

  private static final int CREATOR_DRAWS = 6;

  /** Of calls asked for. Creators always get valid arguments, since so much hangs on them. */
  private static final double SLOPPY_SHARE = 0.12;

  private final Draft draft;
  private final Dice dice;
  private final Scope scope;
  private final Supplier<Allocator> memory;
  private final List<Call> creators = new ArrayList<>();
  private final List<Resource> underWay = new ArrayList<>();
  private int depth;

  /** The draft's calls from {@code from} up to {@code to} are being replaced. */
  CallMaker(Draft draft, Scope scope, int from, int to) {
    this.draft = draft;
    this.dice = draft.dice();
    this.scope = scope;
    this.memory = Suppliers.memoize(() -> draft.memoryOutside(from, to));
  }

  /** The calls that must precede the one that was asked for. */
  List<Call> creators() {
    return creators;
  }

  ArgMaker argMaker(Syscall syscall) {
    boolean sloppy = depth == 0 && dice.chance(SLOPPY_SHARE);
    return new ArgMaker(this, syscall, dice, draft.generator(), sloppy);
  }

  Call make(Syscall syscall) {
    return complete(argMaker(syscall).call());
  }

  /** The last steps for any new or changed call. */
  Call complete(Call call) {
    return draft.nameOutputs(Neutralizer.apply(call));
  }

  Call place(Call call) {
    return Netfilter.linkHooks(memory.get().place(call));
  }

  Scope scope() {
    return scope;
  }

  /** Whether the call being made is there only to make a resource for another. */
  boolean isMakingCreator() {
    return depth > 0;
  }

  /** Adds a call that makes such a resource, if there is one and room for it. */
  Optional<Variable> create(Resource kind) {
    List<Syscall> candidates = draft.generator().usable().creators(kind);
    if (candidates.isEmpty() || !hasRoom() || underWay.contains(kind)) {
      return Optional.empty();
    }
    underWay.add(kind);
    BitSet made = addCreator(chooseCreator(kind, candidates)).definedVariables();
    underWay.removeLast();
    List<Variable> fitting =
        scope.open(kind).stream().filter(variable -> made.get(variable.number())).toList();
    return fitting.isEmpty() ? Optional.empty() : Optional.of(dice.pick(fitting));
  }

  /** Adds a call that creates a file or directory, if there is one and room for it. */
  Optional<String> createFile() {
    List<Syscall> makers = draft.generator().usable().named(FileCalls.MAKERS);
    if (makers.isEmpty() || !hasRoom()) {
      return Optional.empty();
    }
    Syscall maker = dice.oneIn(2) ? makers.getFirst() : dice.pick(makers);
    return FileNames.of(addCreator(maker)).stream().findFirst();
  }

  private boolean hasRoom() {
    return depth < MAX_CHAIN && creators.size() < MAX_CREATORS;
  }

  /** Each creator in a chain may fail, so those that need nothing new are preferred. */
  private Syscall chooseCreator(Resource kind, List<Syscall> candidates) {
    // For a general kind, which creator to use is the chooser's business: it sets the subject.
    boolean specific = !draft.generator().usable().isGeneral(kind);
    Syscall best = null;
    int bestCost = Integer.MAX_VALUE;
    for (int i = 0; i < CREATOR_DRAWS; i++) {
      Syscall call = draft.generator().chooser().among(dice, candidates);
      boolean risky = specific ? hasFreeNumbers(call) : isVague(call);
      int cost = call.inputs().stream().mapToInt(this::cost).sum() + (risky ? 1 : 0);
      if (cost == 0 || (cost == 1 && dice.oneIn(3))) {
        return call;
      }
      if (cost < bestCost) {
        best = call;
        bestCost = cost;
      }
    }
    return requireNonNull(best);
  }

  private static boolean hasFreeNumbers(Syscall creator) {
    return creator.args().stream()
        .anyMatch(arg -> arg.type() instanceof IntType || arg.type() instanceof ProcType);
  }

  /** A plain socket call, say, has to guess a family and protocol that go together. */
  private boolean isVague(Syscall creator) {
    UsableCalls usable = draft.generator().usable();
    return creator.outputs().stream()
        .allMatch(kind -> kind.parent() != null && usable.isGeneral(kind));
  }

  private int cost(Resource input) {
    if (ResourceMaker.hasUsefulValue(input) || !scope.open(input).isEmpty()) {
      return 0;
    }
    return underWay.contains(input) ? MAX_CHAIN : 1;
  }

  private Call addCreator(Syscall syscall) {
    depth++;
    Call call = make(syscall);
    depth--;
    creators.add(call);
    scope.add(call);
    return call;
  }
}
