package syzdiff.repro.race;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.MinMaxPriorityQueue;
import com.google.common.collect.Multiset;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.Dependencies;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.ResourceType;
import syzdiff.prog.types.Syscall;

/**
 * Pairs each call that runs changed code with calls that may compete with it: itself, a close of
 * its descriptors, and those that the fuzzer has tried on the same object. Thread-safe.
 */
final class RaceCandidates {
  private static final int MAX_WAITING = 512;
  private static final int MAX_SEEN = 50_000;
  private static final int MAX_CLOSES = 3;

  /** Other arguments or another set-up may give the same two calls something to race for. */
  private static final int PROGRAMS_PER_PAIR = 3;

  /** The likeliest have the lowest ranks. */
  private enum Kinship {
    ITSELF(0),
    /** It runs changed code too, or code that reads what the patch writes. */
    AT_PATCH(1),
    CLOSE(2),
    NEAR_PATCH(3),
    SAME_OBJECT(4);

    private final int rank;

    Kinship(int rank) {
      this.rank = rank;
    }
  }

  private record Kind(Syscall victim, Syscall rival) {}

  private record Key(Kind kind, long path, boolean succeeds, long rivalPath) {}

  private record Waiting(CallPair pair, int rank) {}

  private final LongSet changedPoints;
  private final LongSet targets;
  private final Optional<Syscall> close;

  @GuardedBy("this")
  private final Multiset<Key> seen = HashMultiset.create();

  @GuardedBy("this")
  private final Multiset<Kind> kinds = HashMultiset.create();

  @GuardedBy("this")
  private final Multiset<String> rivalCalls = HashMultiset.create();

  @GuardedBy("this")
  private final MinMaxPriorityQueue<Waiting> waiting =
      MinMaxPriorityQueue.orderedBy(
              Comparator.comparingInt(Waiting::rank)
                  .thenComparingInt(each -> each.pair().setup().size()))
          .maximumSize(MAX_WAITING)
          .create();

  /**
   * @param targets the points of the changed functions, and of the readers of what they write
   */
  RaceCandidates(LongSet changedPoints, LongSet targets, Optional<Syscall> close) {
    this.changedPoints = changedPoints;
    this.targets = targets;
    this.close = close;
  }

  synchronized void offer(Program program, Result result) {
    if (result.outcome() != Result.Outcome.COMPLETED
        || seen.elementSet().size() > MAX_SEEN
        || !program.calls().stream().allMatch(c -> c.properties().equals(CallProperties.NONE))) {
      return;
    }
    Set<Long> paths = new HashSet<>();
    for (int victim = 0; victim < program.size(); victim++) {
      CallResult own = result.calls().get(victim);
      if (Arrays.stream(own.watched()).anyMatch(changedPoints::contains)
          && paths.add(path(own) + own.errno())) {
        offer(program, result, victim);
      }
    }
  }

  @GuardedBy("this")
  private void offer(Program program, Result result, int victim) {
    Call call = program.call(victim);
    CallResult own = result.calls().get(victim);
    List<Call> before = program.calls().subList(0, victim);
    if (isNew(new Key(new Kind(call.syscall(), call.syscall()), path(own), own.succeeded(), 0))) {
      // The second time, there is something to replace.
      add(new CallPair(program.calls().subList(0, victim + 1), call, call), Kinship.ITSELF, own);
      add(new CallPair(before, call, call), Kinship.AT_PATCH, own);
      closes(before).forEach(rival -> add(new CallPair(before, call, rival), Kinship.CLOSE, own));
    }
    Dependencies dependencies = null;
    for (int other = 0; other < program.size(); other++) {
      CallResult theirs = result.calls().get(other);
      Call rival = program.call(other);
      if (other == victim
          || !theirs.succeeded()
          || (rival.usedVariables().isEmpty()
              && (theirs.watched().length == 0 || onlyCreates(rival)))
          || !isNew(
              new Key(
                  new Kind(call.syscall(), rival.syscall()),
                  path(own),
                  own.succeeded(),
                  path(theirs)))) {
        continue;
      }
      dependencies = dependencies == null ? new Dependencies(program.calls()) : dependencies;
      Kinship kinship =
          path(theirs) != 0
              ? Kinship.AT_PATCH
              : theirs.watched().length > 0 ? Kinship.NEAR_PATCH : Kinship.SAME_OBJECT;
      if (kinship == Kinship.AT_PATCH || dependencies.connectedTo(victim).get(other)) {
        BitSet setup = dependencies.withCreators(other);
        setup.clear(other);
        setup.set(0, victim);
        add(
            new CallPair(setup.stream().mapToObj(program::call).toList(), call, rival),
            kinship,
            own);
      }
    }
  }

  private static boolean onlyCreates(Call call) {
    return (call.syscall().result() != null || !call.definedVariables().isEmpty())
        && !call.syscall().takesFileName();
  }

  @GuardedBy("this")
  private boolean isNew(Key key) {
    return seen.add(key, 1) < PROGRAMS_PER_PAIR;
  }

  /** A call that fails has seldom got as far as a shared object. Other rivals get their turn. */
  @GuardedBy("this")
  private void add(CallPair pair, Kinship kinship, CallResult victim) {
    int rank = kinship.rank + (victim.succeeded() ? 0 : Kinship.values().length);
    Kind kind = new Kind(pair.victim().syscall(), pair.rival().syscall());
    int count = victim.succeeded() ? 1 : 0;
    int alike = kinds.add(kind, count) + rivalCalls.add(kind.rival().callName(), count) / 8;
    waiting.add(new Waiting(pair, rank + alike / 2));
  }

  /** Of the descriptors that these calls return, the latest. */
  private List<Call> closes(List<Call> calls) {
    List<Call> closes = new ArrayList<>();
    if (close.isPresent() && close.get().args().getFirst().type() instanceof ResourceType fd) {
      for (Call call : calls.reversed()) {
        Resource returned = call.syscall().result();
        List<Integer> variables = new ArrayList<>();
        if (returned != null && call.result() != Call.NONE && returned.isA(fd.resource())) {
          variables.add(call.result());
        }
        call.find(ResourceArg.class).stream()
            .filter(arg -> arg.definesVariable() && arg.type().resource().isA(fd.resource()))
            .forEach(arg -> variables.add(arg.defines()));
        for (int variable : variables) {
          closes.add(new Call(close.get(), List.of(ResourceArg.using(fd, Direction.IN, variable))));
        }
      }
    }
    return closes.subList(0, Math.min(MAX_CLOSES, closes.size()));
  }

  private long path(CallResult call) {
    return Arrays.stream(call.watched()).filter(targets::contains).map(HashCommon::mix).sum();
  }

  synchronized Optional<CallPair> take() {
    return Optional.ofNullable(waiting.poll()).map(Waiting::pair);
  }
}
