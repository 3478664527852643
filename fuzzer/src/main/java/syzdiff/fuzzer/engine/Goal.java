package syzdiff.fuzzer.engine;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Arrays;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Result;
import syzdiff.fuzzer.steering.Steering;

/** What a call must go on doing while its program is triaged and minimised. */
sealed interface Goal {
  /** The part of this goal that the call met in this run. */
  Goal narrow(Result result, int call);

  int size();

  /** What a run must collect for this goal to be judged. */
  Collect needs();

  default boolean metBy(Result result, int call) {
    return result.answered() && narrow(result, call).size() == size();
  }

  /** Progress near the aim. */
  record Reach(Steering steering, LongSet features) implements Goal {
    @Override
    public Goal narrow(Result result, int call) {
      LongSet kept = steering.features(result, call);
      kept.retainAll(features);
      return new Reach(steering, kept);
    }

    @Override
    public int size() {
      return features.size();
    }

    @Override
    public Collect needs() {
      return Collect.NEW_SIGNAL;
    }
  }

  /** New edges anywhere in the kernel. */
  record Signal(int[] edges) implements Goal {
    @Override
    public Goal narrow(Result result, int call) {
      IntSet given = new IntOpenHashSet(result.calls().get(call).signal());
      given.addAll(IntArrayList.wrap(result.background().signal()));
      return new Signal(Arrays.stream(edges).filter(given::contains).toArray());
    }

    @Override
    public int size() {
      return edges.length;
    }

    @Override
    public Collect needs() {
      return Collect.COVERAGE;
    }
  }
}
