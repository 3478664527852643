package syzdiff.selftests.c;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import syzdiff.kernel.build.ConfinedTools;
import syzdiff.kernel.vm.Executables;
import syzdiff.prog.api.Internal;
import syzdiff.prog.types.Syscall;
import syzdiff.selftests.choice.ChosenTest;
import syzdiff.selftests.choice.PatchClues;
import syzdiff.selftests.record.CapturePlan;
import syzdiff.selftests.record.RecorderJob;
import syzdiff.selftests.seeds.RecordedPrograms;

/** The C selftests that are nearest to a patch. */
@Internal
public final class CSelftests {
  private static final int MAX_TRIED = 6;
  private static final int MAX_BUILT = 3;

  /** No compilation starts after this. One takes about a second. */
  private static final Duration BUILD_TIME = Duration.ofSeconds(7);

  /** Many tests sleep or loop for minutes, and show all their calls at the start. */
  private static final Duration RUN_TIME = Duration.ofMillis(2500);

  private CSelftests() {}

  /**
   * @param notice hears of each test that does not build
   */
  public static List<ChosenTest> prepare(
      PatchClues clues, Set<Syscall> enabled, Path cache, Consumer<String> notice)
      throws IOException, InterruptedException {
    List<String> ranked = TestRanking.of(clues).stream().limit(MAX_TRIED).toList();
    if (ranked.isEmpty()) {
      return List.of();
    }
    if (Executables.find("gcc").isEmpty()) {
      notice.accept("The selftests near the patch are not used, because gcc is not installed.");
      return List.of();
    }
    TestCompiler compiler =
        new TestCompiler(clues.tree(), ConfinedTools.probe(), cache.resolve("built"));
    CapturePlan plan = new CapturePlan(enabled);
    List<ChosenTest> tests = new ArrayList<>();
    Stopwatch spent = Stopwatch.createStarted();
    for (String path : ranked) {
      if (tests.size() == MAX_BUILT || spent.elapsed().compareTo(BUILD_TIME) > 0) {
        break;
      }
      String name = path.substring(PatchClues.SELFTESTS.length());
      switch (compiler.compile(path)) {
        case TestCompiler.NotBuilt(String reason) ->
            notice.accept("The selftest %s does not build here: %s".formatted(name, reason));
        case TestCompiler.Built(byte[] executable) ->
            tests.add(
                new ChosenTest(
                    name,
                    new RecorderJob(plan, Map.of("test", executable), List.of(List.of("./test"))),
                    RUN_TIME,
                    calls -> RecordedPrograms.best(calls, enabled, clues.calls())));
      }
    }
    return tests;
  }
}
