package syzdiff.prog.minimization;

import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import syzdiff.prog.program.Dependencies;

/** Removes the calls that are not needed. */
final class CallRemoval {
  /** With no call to start from, so many groups of connected calls are tried on their own. */
  private static final int MAX_GROUPS = 4;

  /** Below this, removing calls singly is as cheap as trying to remove runs of them. */
  private static final int SMALLEST_RUN = 3;

  private final Search search;

  CallRemoval(Search search) {
    this.search = search;
  }

  void run() throws InterruptedException {
    Dependencies dependencies = new Dependencies(search.program().calls());
    if (search.keptCall() >= 0) {
      guessFromKeptCall(dependencies);
    } else {
      guessGroup(dependencies);
    }
    for (int run = search.program().size() / 2; run >= SMALLEST_RUN; run /= 2) {
      removeRuns(run);
    }
    removeRuns(1);
  }

  private void guessFromKeptCall(Dependencies dependencies) throws InterruptedException {
    int kept = search.keptCall();
    BitSet connected = dependencies.connectedTo(kept);
    List<IntPredicate> guesses =
        List.of(
            dependencies.withCreators(kept)::get,
            i -> i < kept && connected.get(i),
            connected::get,
            i -> i < kept);
    for (IntPredicate guess : guesses) {
      if (search.tryOnly(guess)) {
        return;
      }
    }
  }

  private void guessGroup(Dependencies dependencies) throws InterruptedException {
    List<BitSet> groups =
        IntStream.range(0, search.program().size())
            .mapToObj(dependencies::connectedTo)
            .distinct()
            .sorted(Comparator.comparingInt(BitSet::cardinality).reversed())
            .limit(MAX_GROUPS)
            .toList();
    for (BitSet group : groups) {
      if (search.tryOnly(group::get)) {
        return;
      }
    }
  }

  /** From the end, so that the users of a resource are gone before its creator is tried. */
  private void removeRuns(int length) throws InterruptedException {
    for (int end = search.program().size(); end > 0; end -= length) {
      int from = end - length;
      int to = end;
      search.tryOnly(i -> i < from || i >= to);
    }
  }
}
