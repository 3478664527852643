package syzdiff.selftests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.context.BinaryResult;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.Machine;
import syzdiff.kernel.context.MachinePool;
import syzdiff.kernel.context.Trial;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.selftests.choice.ChosenTest;
import syzdiff.selftests.record.CapturePlan;
import syzdiff.selftests.record.RecorderJob;

class TestSeedsTest {
  private static final Program SEED =
      ProgramText.parse(Descriptions.bundled(), "sync()", Strictness.STRICT);
  private static final Trial SURVIVED = new Trial.Survived(List.of(), 1, Duration.ZERO);

  private final Queue<Function<BooleanSupplier, Trial>> trials = new ArrayDeque<>();
  private final List<String> events = new ArrayList<>();
  private final List<String> notices = new ArrayList<>();
  private int busyLooks;
  private int tests = 1;

  private static Trial crashed(CrashKind kind) {
    Report report = new Report("boom", List.of(), kind, false, List.of(), "");
    return new Trial.Crashed(new Crash(report, List.of(), "", Instant.EPOCH), Duration.ZERO);
  }

  private void record(Trial... outcomes) throws InterruptedException {
    Stream.of(outcomes).forEach(outcome -> trials.add(cancelled -> outcome));
    var job = new RecorderJob(new CapturePlan(List.of()), Map.of(), List.of());
    new TestSeeds(new FakeRun())
        .record(
            Collections.nCopies(
                tests, new ChosenTest("a.c", job, Duration.ofSeconds(2), calls -> List.of(SEED))));
  }

  @Test
  void aCrashOfPatchedIsReportedWithTheProgramsThatBaseGives() throws InterruptedException {
    record(crashed(CrashKind.WARNING), SURVIVED);

    assertThat(events)
        .containsExactly(
            "take patched",
            "return patched",
            "take base",
            "return base",
            "patched crashed after 1",
            "1 seeds");
  }

  @Test
  void baseAlsoRunsTheTestsThatCameBeforeTheCrash() throws InterruptedException {
    tests = 2;

    record(SURVIVED, crashed(CrashKind.WARNING), SURVIVED, SURVIVED);

    assertThat(events).contains("patched crashed after 2");
  }

  @Test
  void aCrashThatBaseHasTooIsReportedForBaseFirst() throws InterruptedException {
    record(crashed(CrashKind.WARNING), crashed(CrashKind.WARNING));

    assertThat(events).containsSubsequence("base crashed", "patched crashed after 0");
  }

  @Test
  void aCrashIsReportedEvenIfBaseIsNotToBeHad() {
    trials.add(cancelled -> crashed(CrashKind.WARNING));

    assertThatThrownBy(this::record).isInstanceOf(NoSuchElementException.class);
    assertThat(events).contains("patched crashed after 0");
  }

  @Test
  void aTestThatCutsItsMachineOffCostsANoticeAndIsNoCrash() throws InterruptedException {
    record(crashed(CrashKind.LOST_CONNECTION), SURVIVED);

    assertThat(events).noneMatch(event -> event.contains("crashed"));
    assertThat(notices).singleElement().asString().contains("a.c", "boom");
  }

  @Test
  void anInvestigationGetsTheVmAndTheTestRunsAfterIt() throws InterruptedException {
    trials.add(cancelled -> {
      busyLooks = 3;
      assertThat(cancelled.getAsBoolean()).isTrue();
      throw new CancellationException();
    });

    record(SURVIVED);

    assertThat(events)
        .containsExactly(
            "take patched", "return patched", "take patched", "1 seeds", "return patched");
    assertThat(busyLooks).isNotPositive();
  }

  private final class FakeRun implements TestSeeds.Run {
    @Override
    public MachinePool patched() {
      return () -> new FakeGuestMachine("patched");
    }

    @Override
    public MachinePool base() {
      return () -> new FakeGuestMachine("base");
    }

    @Override
    public boolean investigating() {
      return busyLooks-- > 0;
    }

    @Override
    public void addSeeds(String test, List<Program> programs) {
      events.add(programs.size() + " seeds");
    }

    @Override
    public void patchedCrashed(Crash crash) {
      events.add("patched crashed after " + crash.lastPrograms().size());
    }

    @Override
    public void baseCrashed(Crash crash) {
      events.add("base crashed");
    }

    @Override
    public void notice(String text) {
      notices.add(text);
    }
  }

  private final class FakeGuestMachine implements Machine {
    private final String side;

    FakeGuestMachine(String side) {
      this.side = side;
      events.add("take " + side);
    }

    @Override
    public BinaryResult runForFile(
        byte[] binary, Duration limit, String path, BooleanSupplier cancelled) {
      return new BinaryResult(trials.remove().apply(cancelled), new byte[0]);
    }

    @Override
    public Trial run(
        List<Program> programs, RunOptions options, Duration repeatFor, Duration linger) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Trial runBinary(byte[] binary, Duration limit) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void restore() {}

    @Override
    public void reboot() {}

    @Override
    public int boot() {
      return 0;
    }

    @Override
    public void close() {
      events.add("return " + side);
    }
  }
}
