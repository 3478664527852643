package syzdiff.selftests;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.google.common.collect.Comparators;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.MachinePool;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;
import syzdiff.selftests.c.CSelftests;
import syzdiff.selftests.choice.ChosenTest;
import syzdiff.selftests.choice.PatchClues;
import syzdiff.selftests.tc.TcTesting;

/**
 * Chooses, builds and records the tests for a patch, and hands their programs to the run. While a
 * crash is being investigated it does nothing, and afterwards it starts that step again.
 */
@Internal
public final class TestSeeds {
  private static final Logger log = LoggerFactory.getLogger(TestSeeds.class);

  private static final Duration VM_TIME = Duration.ofSeconds(10);

  /** What a recording takes beside its test: a restore, the transfer and the clean-up. */
  private static final Duration OVERHEAD = Duration.ofMillis(1500);

  private static final Duration POLL = Duration.ofMillis(100);

  /** The run that the seeds are for. */
  public interface Run {
    MachinePool patched();

    MachinePool base();

    boolean investigating();

    void addSeeds(String test, List<Program> programs);

    void patchedCrashed(Crash crash);

    void baseCrashed(Crash crash);

    void notice(String text);
  }

  private final Run run;

  public TestSeeds(Run run) {
    this.run = run;
  }

  /** Blocks until it is done. A failure costs a notice. */
  public void feed(PatchClues clues, Set<Syscall> enabled) throws InterruptedException {
    try {
      record(whileIdle(() -> prepare(clues, enabled)));
    } catch (ExecutionException | RuntimeException e) {
      log.debug("the selftests failed", e);
      run.notice("The tree's selftests gave no seeds: " + Throwables.getRootCause(e));
    }
  }

  private List<ChosenTest> prepare(PatchClues clues, Set<Syscall> enabled)
      throws IOException, InterruptedException {
    List<ChosenTest> tests = new ArrayList<>();
    TcTesting.prepare(clues, enabled, run::notice).ifPresent(tests::add);
    tests.addAll(CSelftests.prepare(clues, enabled, CSelftests.cache(), run::notice));
    return tests;
  }

  void record(List<ChosenTest> tests) throws InterruptedException {
    Stopwatch spent = Stopwatch.createUnstarted();
    try (TestRecording recording = new TestRecording(run)) {
      for (int next = 0; next < tests.size(); ) {
        Duration left = VM_TIME.minus(spent.elapsed()).minus(OVERHEAD);
        if (left.toSeconds() < 1) {
          return;
        }
        if (run.investigating()) {
          recording.close();
          awaitIdle();
        }
        ChosenTest test = tests.get(next);
        recording.reserve();
        spent.start();
        try {
          run.addSeeds(test.name(), recording.of(test, Comparators.min(test.limit(), left)));
          next++;
        } catch (CancellationException e) {
          log.debug("the recording of {} makes way for a crash", test.name());
          recording.close();
        } finally {
          spent.stop();
        }
      }
    } finally {
      log.debug("recording selftests took {}", spent);
    }
  }

  /** Interrupting the work ends its compiler, and what was built by then is in the cache. */
  private <T> T whileIdle(Callable<T> work) throws ExecutionException, InterruptedException {
    while (true) {
      awaitIdle();
      FutureTask<T> task = new FutureTask<>(work);
      Thread worker = Thread.ofPlatform().daemon().name("selftest build").start(task);
      try {
        while (!worker.join(POLL) && !run.investigating()) {
          // The next turn looks again.
        }
        if (task.isDone()) {
          return task.get();
        }
      } finally {
        task.cancel(true);
      }
    }
  }

  private void awaitIdle() throws InterruptedException {
    while (run.investigating()) {
      Thread.sleep(POLL);
    }
  }
}
