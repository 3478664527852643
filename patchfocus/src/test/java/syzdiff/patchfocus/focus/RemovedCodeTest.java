package syzdiff.patchfocus.focus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.patchfocus.focus.PatchCoverage.State;

class RemovedCodeTest {
  private static KernelFiles base;

  @TempDir private Path folder;
  private TinyKernel kernel;

  @BeforeAll
  static void buildBase(@TempDir Path baseFolder) throws Exception {
    base = new TinyKernel(baseFolder).build();
  }

  @BeforeEach
  void copySources() throws Exception {
    kernel = new TinyKernel(folder);
  }

  @Test
  void aRemovedCheckNeedsAnInputThatBaseRefuses() throws Exception {
    RemovedCode removed = remove("\tif (size > 100)\n\t\treturn -22;\n", "");

    RemovedLine passed = required(removed, "refuse_one", 100, 0);
    assertThat(passed.line()).isEqualTo(25);
    assertThat(passed.state()).isEqualTo(State.NOT_REACHED);
    assertThat(passed.note()).isEqualTo("needs an input for which size > 100 is true");
    assertThat(required(removed, "refuse_one", 101, 0).program()).isEqualTo("program");
    assertThat(removed.evidencePoints()).containsAll(removed.requiredPoints());
    assertThat(removed.functionPoints().toLongArray())
        .contains(TinyKernel.trace(base, "refuse_one", 1, 0));
  }

  @Test
  void aLoosenedLimitIsRequiredToo() throws Exception {
    RemovedCode removed = remove("size > 100", "size > 200");

    assertThat(required(removed, "refuse_one", 7, 0).state()).isEqualTo(State.NOT_REACHED);
    assertThat(required(removed, "refuse_one", 150, 0).state()).isEqualTo(State.REACHED);
  }

  @ParameterizedTest
  @CsvSource({"' || probe(size) == 3', 1, 0, 0, 3", "'probe(mode) || ', 0, 3, 1, 0"})
  void theOperandThatStaysDoesNotStandInForTheOneThatIsDropped(
      String dropped, long keptMode, long keptSize, long mode, long size) throws Exception {
    RemovedCode removed = remove(dropped, "");

    assertThat(required(removed, "refuse_either", 0, 0).state()).isEqualTo(State.NOT_REACHED);
    assertThat(required(removed, "refuse_either", keptMode, keptSize).state())
        .isEqualTo(State.NOT_REACHED);
    assertThat(required(removed, "refuse_either", mode, size).state()).isEqualTo(State.REACHED);
  }

  @Test
  void anOperandThatTheCompilerMergedWithOneThatStaysIsNeverShownToHaveRun() throws Exception {
    RemovedCode removed = remove("!shift || ", "");

    RemovedLine line = required(removed, "refuse_range", 32, 0);
    assertThat(line.state()).isEqualTo(State.NOT_INSTRUMENTED);
    assertThat(line.note()).isEqualTo("KCOV cannot tell when shift is false");
    assertThat(removed.requiredPoints()).isNotEmpty();
  }

  @Test
  void mergedOperandsThatAllGoNeedOnlyTheirBranch() throws Exception {
    RemovedCode removed =
        remove("\tif (!shift || shift >= 32) {\n\t\tnotify(-1);\n\t\treturn -22;\n\t}\n", "");

    assertThat(required(removed, "refuse_range", 5, 0).state()).isEqualTo(State.NOT_REACHED);
    assertThat(required(removed, "refuse_range", 32, 0).state()).isEqualTo(State.REACHED);
  }

  @Test
  void runningATestThatLeavesNoTraceDoesNotCountAsFailingIt() throws Exception {
    RemovedCode removed = remove("\tif (wide > 9)\n\t\treturn -34;\n", "");

    assertThat(required(removed, "pick_result", 1, 0).state()).isEqualTo(State.NOT_INSTRUMENTED);
  }

  @Test
  void aBodyThatNowAlwaysRunsNeedsAnInputForWhichBaseSkipsIt() throws Exception {
    RemovedCode removed = remove("\tif (owned)\n\t\tnotify(6);", "\tnotify(6);");

    assertThat(required(removed, "release_once", 1, 0).state()).isEqualTo(State.NOT_REACHED);
    assertThat(required(removed, "release_once", 0, 0).state()).isEqualTo(State.REACHED);
  }

  @Test
  void aRemovedSearchNeedsAnInputThatItFinds() throws Exception {
    RemovedCode removed =
        remove(
            "\t\tif (probe(i) != item)\n\t\t\tcontinue;\n\t\twarn(\"repeated\", 0);\n\t\treturn -22;\n",
            "");

    assertThat(required(removed, "refuse_repeats", 3, 9).state()).isEqualTo(State.NOT_REACHED);
    assertThat(required(removed, "refuse_repeats", 3, 2).state()).isEqualTo(State.REACHED);
  }

  @Test
  void aCheckThatLosesOnlyItsReturnIsRequired() throws Exception {
    RemovedCode removed = remove("\t\tnotify(-1);\n\t\treturn -22;\n", "\t\tnotify(-1);\n");

    assertThat(required(removed, "refuse_range", 5, 0).state()).isEqualTo(State.NOT_REACHED);
    assertThat(required(removed, "refuse_range", 0, 0).state()).isEqualTo(State.REACHED);
  }

  @Test
  void aCheckThatIsSplitAndReorderedIsNotRequired() throws Exception {
    RemovedCode removed =
        remove(
            "if (probe(mode) || probe(size) == 3)",
            "if (3 == probe(size))\n\t\treturn -22;\n\tif (probe(mode) != 0)");

    assertThat(removed.requiredPoints()).isEmpty();
    assertThat(after(removed, "refuse_either", 0, 0))
        .extracting(RemovedLine::required, RemovedLine::state)
        .containsExactly(tuple(false, State.REACHED));
  }

  @Test
  void aLimitThatLeavesATableCannotBeShownToHaveApplied() throws Exception {
    RemovedCode removed = remove("\t\t.extra2 = &most,\n", "");

    assertThat(required(removed, "refuse_one", 0, 0).state()).isEqualTo(State.NOT_INSTRUMENTED);
  }

  @Test
  void linesAreNumberedAsInBaseThroughAWholeSeries() throws Exception {
    kernel.edit("checks.c", "struct lamp {", "/* A\n * lamp. */\nstruct lamp {");
    RemovedCode removed = remove("\tif (size > 100)\n\t\treturn -22;\n", "");

    assertThat(after(removed, "refuse_one", 101, 0))
        .extracting(RemovedLine::line, RemovedLine::state)
        .containsExactly(tuple(25, State.REACHED), tuple(26, State.REACHED));
  }

  @Test
  void withoutSourceARemovedCheckStaysOpen() throws Exception {
    KernelFiles patched = kernel.edit("checks.c", "size > 100", "size > 200").build();
    KernelFiles bare = new KernelFiles(patched.obj(), folder.resolve("absent"));
    RemovedCode removed = PatchFocus.analyse(kernel.series(), bare, base, List.of()).removedCode();

    assertThat(required(removed, "refuse_one", 1, 0).note()).contains("kernel_src");
  }

  private RemovedCode remove(String from, String to) throws Exception {
    kernel.edit("checks.c", from, to);
    return PatchFocus.analyse(kernel.series(), kernel.build(), base, List.of()).removedCode();
  }

  /** The lines after one call on base, of which the guest reports only the watched points. */
  private static List<RemovedLine> after(
      RemovedCode removed, String function, long first, long second) throws Exception {
    LongSet watched = new LongOpenHashSet(TinyKernel.trace(base, function, first, second));
    watched.retainAll(new LongOpenHashSet(removed.watchPoints()));
    LongSet hit = new LongOpenHashSet(removed.withInferred(watched.toLongArray()));
    return removed.coverage(point -> hit.contains(point) ? "program" : null);
  }

  private static RemovedLine required(RemovedCode removed, String function, long first, long second)
      throws Exception {
    List<RemovedLine> lines =
        after(removed, function, first, second).stream().filter(RemovedLine::required).toList();
    assertThat(lines).hasSize(1);
    return lines.getFirst();
  }
}
