package syzdiff.fuzzer.engine;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import java.util.List;
import java.util.function.IntPredicate;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.generation.Mentions;
import syzdiff.prog.hints.Blobs;
import syzdiff.prog.mutation.Extremes;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.Site;

/** Gives the numbers of a program their extreme values, one number at a time. Thread-safe. */
final class ExtremesJob {
  /** A field is swept in this many programs: the second may use what the first only sets. */
  private static final int MAX_SWEEPS = 2;

  /** For a field that the patch does not name: all ones, and zero. */
  private static final int FEW_VALUES = 2;

  /** No job keeps a worker from the others for longer. */
  private static final int MAX_RUNS = 48;

  /** The names of the fields that lead to each number that was swept. */
  private final Multiset<List<String>> swept = ConcurrentHashMultiset.create();

  private final ProgramExecutor executor;

  ExtremesJob(ProgramExecutor executor) {
    this.executor = executor;
  }

  /** Sweeps the fields that the patch names, in any call: an earlier one may set what it reads. */
  void named(Program program, Mentions mentions) throws InterruptedException {
    int left = MAX_RUNS;
    for (int call = program.size() - 1; call >= 0; call--) {
      for (Site site : Extremes.numbers(program.call(call))) {
        if (left > 0 && mentions.has(site) && swept.add(site.fieldPath(), 1) < MAX_SWEEPS) {
          left -= run(program, call, Extremes.at(site));
        }
      }
    }
  }

  /** Fills the buffers of some calls with ones. */
  void fill(Program program, IntPredicate wanted) throws InterruptedException {
    Program filled = Blobs.filled(program, wanted);
    if (!filled.equals(program)) {
      executor.run(filled, RunOptions.FUZZ);
    }
  }

  /** Sweeps the fields of some calls that no job has had. */
  void others(Program program, IntPredicate wanted) throws InterruptedException {
    int left = MAX_RUNS;
    for (int call = 0; call < program.size(); call++) {
      for (Site site : wanted.test(call) ? Extremes.numbers(program.call(call)) : List.<Site>of()) {
        if (left > 0 && swept.setCount(site.fieldPath(), 0, 1)) {
          left -= run(program, call, Extremes.at(site).stream().limit(FEW_VALUES).toList());
        }
      }
    }
  }

  private int run(Program program, int call, List<Call> variants) throws InterruptedException {
    for (Call variant : variants) {
      executor.run(program.withCall(call, variant), RunOptions.FUZZ);
    }
    return variants.size();
  }
}
