package syzdiff.repro.behaviour;

import java.util.List;
import java.util.stream.IntStream;
import syzdiff.executor.request.RunOptions;
import syzdiff.repro.lab.Recipe;
import syzdiff.repro.output.ReturnedData;
import syzdiff.repro.output.ReturnedData.FieldAt;

/** What the patched kernel does with a field that is constant on base. */
enum Symptom {
  /** It gives another constant. */
  OTHER_VALUE,
  /** It gives several values, and never that of base. */
  VARIES,
  /** It gives whatever the heap was filled with. */
  POISON;

  static final RunOptions WITH_DATA = Recipe.CLEAN.withData();

  /** Two, since only memory that nobody wrote follows a change from one to the other. */
  private static final List<Integer> POISONS = List.of(0x5a, 0x6d);

  /** How to make at least so many runs that can show it. */
  List<RunOptions> options(int runs) {
    return this == POISON
        ? IntStream.range(0, Math.ceilDiv(runs, POISONS.size()) * POISONS.size())
            .mapToObj(i -> WITH_DATA.withPoison(POISONS.get(i % POISONS.size())))
            .toList()
        : IntStream.range(0, runs).mapToObj(i -> WITH_DATA).toList();
  }

  /** The runs in which the field holds poison; none unless one byte of it has held each poison. */
  static int poisonedRuns(List<ReturnedData> runs, FieldAt place) {
    int bytes = -1;
    for (int poison : POISONS) {
      bytes &=
          runs.stream()
              .filter(run -> run.poison() == poison)
              .mapToInt(run -> run.poisonAt(place))
              .reduce(0, (a, b) -> a | b);
    }
    int following = bytes;
    return (int) runs.stream().filter(run -> (run.poisonAt(place) & following) != 0).count();
  }
}
