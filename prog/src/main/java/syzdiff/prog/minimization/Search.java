package syzdiff.prog.minimization;

import java.util.HashSet;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Program;

/** The smallest good program so far, and the candidates that have been tried. */
final class Search {
  private final Oracle oracle;
  private final Set<Minimized> tried = new HashSet<>();
  private Minimized best;

  Search(Program program, int keepCall, Oracle oracle) {
    this.oracle = oracle;
    best = new Minimized(program, keepCall);
    tried.add(best);
  }

  Minimized best() {
    return best;
  }

  Program program() {
    return best.program();
  }

  int keptCall() {
    return best.call();
  }

  /** How many times the oracle has been asked. */
  int questions() {
    return tried.size() - 1;
  }

  /** Tries the program with only these calls and the kept one. */
  boolean tryOnly(IntPredicate calls) throws InterruptedException {
    int kept = keptCall();
    int moved = kept < 0 ? -1 : (int) IntStream.range(0, kept).filter(calls).count();
    return attempt(new Minimized(program().retainIndices(i -> i == kept || calls.test(i)), moved));
  }

  boolean tryCall(int index, Call call) throws InterruptedException {
    return tryProgram(program().withCall(index, call));
  }

  /** Tries a program that has the same calls in the same places. */
  boolean tryProgram(Program program) throws InterruptedException {
    return attempt(new Minimized(program, keptCall()));
  }

  private boolean attempt(Minimized candidate) throws InterruptedException {
    if (candidate.program().isEmpty()
        || !tried.add(candidate)
        || !oracle.holds(candidate.program(), candidate.call())) {
      return false;
    }
    best = candidate;
    return true;
  }
}
