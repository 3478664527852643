package syzdiff.app.campaign;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Multiset;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.OptionalInt;
import java.util.function.LongFunction;
import java.util.function.ObjIntConsumer;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.patchfocus.focus.RemovedCode;
import syzdiff.patchfocus.focus.RemovedLine;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;

/**
 * What ran on base of the lines that the patch removes or changes. Where it takes a check away, the
 * inputs that matter are those that base refuses there, so this also points the fuzzer at them.
 */
final class RemovedReach {
  /** A comparison this many bytes from a coverage point is in the same function, or nearly. */
  private static final int NEARBY = 256;

  /** Has a call tried with the operands of base's comparisons. */
  interface Solver {
    void solve(Program program, int call, LongFunction<OptionalInt> rank);
  }

  /** A call's way through the functions that have the checks. */
  private record Route(Syscall call, LongSet points) {}

  private final RemovedCode code;
  private final Witnesses witnesses;
  private final ObjIntConsumer<Program> onTaken;
  private final Solver solver;
  private final NavigableSet<Long> functionPoints;
  private final Multiset<Route> routes = ConcurrentHashMultiset.create();

  /**
   * @param onTaken gets each program that took the branch of a check, with the call that did
   */
  RemovedReach(RemovedCode code, ObjIntConsumer<Program> onTaken, Solver solver) {
    this.code = code;
    this.witnesses = new Witnesses(code.evidencePoints());
    this.onTaken = onTaken;
    this.solver = solver;
    this.functionPoints = ImmutableSortedSet.copyOf(code.functionPoints());
  }

  /** Whether base must be traced at all. */
  boolean hasPoints() {
    return !code.evidencePoints().isEmpty();
  }

  /** Whether some removed check has yet to refuse an input on base. */
  boolean awaitsInput() {
    return !witnesses.hasAll(code.requiredPoints());
  }

  /** Notes a run on base. */
  void observe(Program program, Result result) {
    for (int call = 0; call < result.calls().size(); call++) {
      observe(program, call, result.calls().get(call));
    }
    if (!program.isEmpty()) {
      observe(program, program.size() - 1, result.background());
    }
  }

  private void observe(Program program, int call, CallResult result) {
    LongSet hit = new LongOpenHashSet(code.withInferred(result.watched()));
    witnesses.add(program, hit);
    boolean taken = hit.longStream().anyMatch(code.requiredPoints()::contains);
    hit.removeIf(point -> !code.functionPoints().contains(point));
    if (!taken && hit.isEmpty()) {
      return;
    }
    // The 1st, 8th, 64th... program on a route: another one may have the field that decides.
    int seen = 1 + routes.add(new Route(program.call(call).syscall(), hit), 1);
    if (Integer.bitCount(seen) != 1 || Integer.numberOfTrailingZeros(seen) % 3 != 0) {
      return;
    }
    if (taken) {
      // The rest of the program stays, since it may be what uses the state that base refused.
      onTaken.accept(program, call);
    } else {
      solver.solve(program, call, this::rank);
    }
  }

  private OptionalInt rank(long comparison) {
    Long next = functionPoints.ceiling(comparison - NEARBY);
    return next != null && next - comparison < NEARBY ? OptionalInt.of(0) : OptionalInt.empty();
  }

  /** The texts of the programs that the lines name join {@code texts}. */
  List<RemovedLine> lines(Map<String, String> texts) {
    return code.coverage(witnesses.ids(texts));
  }
}
