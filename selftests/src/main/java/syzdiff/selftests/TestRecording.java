package syzdiff.selftests;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import syzdiff.kernel.context.BinaryResult;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.Machine;
import syzdiff.kernel.context.Trial;
import syzdiff.prog.program.Program;
import syzdiff.selftests.choice.ChosenTest;
import syzdiff.selftests.record.CallLog;

/**
 * Records tests on one VM of the patched kernel, which it keeps from one test to the next.
 *
 * <p>A crash takes its record with it. The same tests are then recorded on base, and the crash is
 * reported with those programs, so that it gets its verdict by the same way as any other.
 */
final class TestRecording implements AutoCloseable {
  /** Outside the working directory, which the agent clears when a binary has ended. */
  private static final String RECORD = "/dev/shm/syz-diff.record";

  /** For the recorder to unpack its files, and to finish. */
  private static final Duration SLACK = Duration.ofSeconds(10);

  private final TestSeeds.Run run;
  private @Nullable Machine machine;

  /** What the VM has survived since it was taken. A crash may come late, or need their traces. */
  private final List<ChosenTest> earlier = new ArrayList<>();

  TestRecording(TestSeeds.Run run) {
    this.run = run;
  }

  /** Waits for a VM, unless it has one. */
  Machine reserve() throws InterruptedException {
    if (machine == null) {
      machine = run.patched().reserve();
      earlier.clear();
    }
    return machine;
  }

  /** The test's programs. Throws {@link CancellationException} once a crash is investigated. */
  List<Program> of(ChosenTest test, Duration limit) throws InterruptedException {
    BinaryResult result = record(reserve(), test, limit, run::investigating);
    return switch (result.trial()) {
      case Trial.Survived survived -> {
        earlier.add(test);
        yield programs(test, result);
      }
      case Trial.Failed(String reason) -> {
        run.notice("The selftest %s could not be recorded: %s".formatted(test.name(), reason));
        yield List.of();
      }
      case Trial.Crashed crashed -> {
        close();
        yield afterCrash(test, crashed.crash());
      }
    };
  }

  private List<Program> afterCrash(ChosenTest test, Crash crash) throws InterruptedException {
    List<Program> programs = List.of();
    // The search for a reproducer starts with the last.
    List<Program> suspects = new ArrayList<>();
    run.notice(
        "The patched kernel did not survive the selftest %s: %s"
            .formatted(test.name(), crash.report().title()));
    try (Machine base = run.base().reserve()) {
      for (ChosenTest each : Iterables.concat(earlier, List.of(test))) {
        BinaryResult result = record(base, each, each.limit(), () -> false);
        if (result.trial() instanceof Trial.Survived) {
          programs = programs(each, result);
          suspects.addAll(programs.reversed());
        } else if (result.trial() instanceof Trial.Crashed too) {
          run.notice(
              "Base did not survive the selftest %s either: %s"
                  .formatted(each.name(), too.crash().report().title()));
          report(too.crash(), each, List.of(), run::baseCrashed);
          return List.of();
        }
      }
    } finally {
      report(crash, test, suspects, run::patchedCrashed);
    }
    return programs;
  }

  /** A test may suspend or cut off its machine on purpose, so only a kernel's own report counts. */
  private static void report(
      Crash crash, ChosenTest test, List<Program> programs, Consumer<Crash> to) {
    if (!crash.report().kind().isSynthetic()) {
      String log = "The selftest %s was running.\n\n%s".formatted(test.name(), crash.log());
      to.accept(new Crash(crash.report(), programs, log, crash.time()));
    }
  }

  private static BinaryResult record(
      Machine on, ChosenTest test, Duration limit, BooleanSupplier cancelled)
      throws InterruptedException {
    return on.runForFile(
        test.job().executable(RECORD, limit), limit.plus(SLACK), RECORD, cancelled);
  }

  private static List<Program> programs(ChosenTest test, BinaryResult result) {
    return test.programs().apply(CallLog.read(result.file(), test.job().plan()));
  }

  /** Gives the VM back. The next test takes one again. */
  @Override
  public void close() {
    if (machine != null) {
      machine.close();
      machine = null;
    }
  }
}
