package syzdiff.fuzzer.engine;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import syzdiff.prog.hints.NumberMarks;
import syzdiff.prog.hints.NumberMarks.Mark;
import syzdiff.prog.program.Program;

/**
 * Marks as many numbers of a program as it can without changing the program's way through the
 * kernel. It halves a group of marks that does change it. Thread-safe.
 */
final class MarkSearch {
  private static final int MAX_RUNS = 14;

  /** Runs a program, and says whether it still goes the same way. */
  interface Trial {
    boolean keepsWay(Program program) throws InterruptedException;
  }

  /** The fields that have decided the way before, which later searches leave alone. */
  private final Set<List<String>> deciding = ConcurrentHashMap.newKeySet();

  Program run(Program program, int call, Trial trial) throws InterruptedException {
    List<Mark> all =
        NumberMarks.upTo(program, call).stream()
            .filter(mark -> !deciding.contains(mark.site().fieldPath()))
            .toList();
    List<Mark> kept = List.of();
    Deque<List<Mark>> groups = new ArrayDeque<>(all.isEmpty() ? List.of() : List.of(all));
    for (int runs = 0; runs < MAX_RUNS && !groups.isEmpty(); runs++) {
      List<Mark> group = groups.remove();
      List<Mark> more = new ArrayList<>(kept);
      more.addAll(group);
      if (trial.keepsWay(NumberMarks.apply(program, more))) {
        kept = more;
      } else if (group.size() == 1) {
        deciding.add(group.getFirst().site().fieldPath());
      } else {
        groups.add(group.subList(0, group.size() / 2));
        groups.add(group.subList(group.size() / 2, group.size()));
      }
    }
    return NumberMarks.apply(program, kept);
  }
}
