package syzdiff.selftests.c;

import static java.util.stream.Collectors.partitioningBy;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import syzdiff.kernel.build.ConfinedTools;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.vm.Executables;
import syzdiff.patchfocus.source.SourceTree;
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
   * The first few, ready to be recorded.
   *
   * @param notice hears of each test that does not build
   */
  public static List<ChosenTest> prepare(
      PatchClues clues, Set<Syscall> enabled, Path cache, Consumer<String> notice)
      throws IOException, InterruptedException {
    CapturePlan plan = new CapturePlan(enabled);
    return build(clues, TestRanking.of(clues), path -> false, cache, notice).entrySet().stream()
        .map(test ->
            new ChosenTest(
                test.getKey(),
                new RecorderJob(plan, Map.of("test", test.getValue()), List.of(List.of("./test"))),
                RUN_TIME,
                calls -> RecordedPrograms.best(calls, enabled, clues.calls())))
        .toList();
  }

  /** The executables by name: of all that the series changes, and of the nearest few. */
  public static Map<String, byte[]> build(PatchClues clues, Consumer<String> notice)
      throws IOException, InterruptedException {
    clues.added().keySet().stream()
        .filter(path -> path.endsWith(".c") && TestRanking.isUnfit(path))
        .forEach(path ->
            notice.accept(
                "The selftest %s is not used, as it needs a build of its own, a hypervisor or another machine."
                    .formatted(nameOf(path))));
    Map<Boolean, List<String>> helpers =
        TestRanking.of(clues).stream()
            .collect(partitioningBy(path -> isHelper(clues.tree(), path)));
    helpers.getOrDefault(true, List.of()).stream()
        .filter(clues.added()::containsKey)
        .forEach(path ->
            notice.accept(
                "The selftest %s was not judged, since a script has to run it."
                    .formatted(nameOf(path))));
    return build(
        clues, helpers.getOrDefault(false, List.of()), clues.added()::containsKey, cache(), notice);
  }

  private static boolean isHelper(SourceTree tree, String path) {
    int cut = path.lastIndexOf('/') + 1;
    String program = path.substring(cut, path.length() - ".c".length());
    return tree.text(path.substring(0, cut) + "Makefile")
        .replace("\\\n", " ")
        .lines()
        .filter(
            line -> line.startsWith("TEST_GEN_FILES") || line.startsWith("TEST_GEN_PROGS_EXTENDED"))
        .anyMatch(line -> List.of(line.split("[\\s=]+")).contains(program));
  }

  /** One executable, if the tree has that test and it builds. */
  public static Optional<byte[]> build(Path source, String name)
      throws IOException, InterruptedException {
    return compiler(new SourceTree(source), cache()).compile(PatchClues.SELFTESTS + name)
            instanceof TestCompiler.Built(byte[] executable)
        ? Optional.of(executable)
        : Optional.empty();
  }

  public static Path cache() {
    return Caches.root().resolve("selftests");
  }

  /**
   * @param required the tests to build even beyond the limits
   */
  private static Map<String, byte[]> build(
      PatchClues clues,
      List<String> ranked,
      Predicate<String> required,
      Path cache,
      Consumer<String> notice)
      throws IOException, InterruptedException {
    Map<String, byte[]> built = new LinkedHashMap<>();
    if (ranked.isEmpty()) {
      return built;
    }
    if (Executables.find("gcc").isEmpty()) {
      notice.accept("The selftests near the patch are not used, because gcc is not installed.");
      return built;
    }
    TestCompiler compiler = compiler(clues.tree(), cache);
    Stopwatch spent = Stopwatch.createStarted();
    int tried = 0;
    for (String path : ranked) {
      if (!required.test(path)
          && (tried >= MAX_TRIED
              || built.size() >= MAX_BUILT
              || spent.elapsed().compareTo(BUILD_TIME) > 0)) {
        break;
      }
      tried++;
      switch (compiler.compile(path)) {
        case TestCompiler.NotBuilt(String reason) ->
            notice.accept(
                "The selftest %s does not build here: %s".formatted(nameOf(path), reason));
        case TestCompiler.Built(byte[] executable) -> built.put(nameOf(path), executable);
      }
    }
    return built;
  }

  private static TestCompiler compiler(SourceTree tree, Path cache)
      throws IOException, InterruptedException {
    return new TestCompiler(tree, ConfinedTools.probe(), cache.resolve("built"));
  }

  private static String nameOf(String path) {
    return path.substring(PatchClues.SELFTESTS.length());
  }
}
