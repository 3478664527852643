package syzdiff.patchfocus.focus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import syzdiff.fuzzer.aim.Aim;
import syzdiff.fuzzer.aim.FocusArea;
import syzdiff.patchfocus.binary.ControlFlow;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.focus.PatchCoverage.LineCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.State;
import syzdiff.prog.error.UserException;

class PatchFocusTest {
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
  void anErrorReturnIsReachedOnlyByACallThatTakesItsBranch() throws Exception {
    PatchFocus focus = analyse("device.c", "return -22", "return -90");
    ControlFlow flow = flow(focus, "device_write");
    int exit =
        IntStream.range(0, flow.size()).filter(b -> flow.leaves()[b]).findFirst().orElseThrow();
    long[] failing = {flow.points()[flow.entry()], flow.points()[exit]};
    long[] passing = focus.binary().pointsOf(flow.function()).toLongArray();

    assertThat(focus.watchPoints()).contains(failing);
    assertThat(after(focus, passing).reached()).isZero();
    assertThat(after(focus, passing).shortfall(0.5)).get().asString().contains("only 0 of 1");
    assertThat(after(focus, flow.points()[flow.entry()]).reached()).isZero();
    assertThat(firstLine(after(focus, failing)).program()).isEqualTo("program");
    assertThat(after(focus, failing).shortfall(1)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-gdwarf-4", "-gdwarf-5", "-gz=zlib", "-gno-statement-frontiers"})
  void aLineThatOnlyCallsAnInlineFunctionMapsToTheInlinedCode(String flag) throws Exception {
    kernel.edit("device.c", "raise_level(device);", "raise_level(device + 1);");
    PatchFocus focus = PatchFocus.analyse(kernel.series(), kernel.build(flag), null, List.of());
    ControlFlow flow = flow(focus, "device_write");

    assertThat(focus.aim().targets()).hasSize(1).doesNotContain(flow.points()[flow.entry()]);
    assertThat(focus.changedFunctions()).containsExactly("device_write");
    assertThat(focus.touches("/build/device.c", 22)).isTrue();
    assertThat(focus.touches("device.c", 23)).isFalse();
  }

  @Test
  void aHeaderLineMapsToWhereItWasInlined() throws Exception {
    PatchFocus focus = analyse("device.h", "level + 7", "level + 9");

    assertThat(targetFunctions(focus)).containsExactly("device_write");
    assertThat(focus.changedFunctions()).containsExactly("raise_level");
    assertThat(focus.fileWeights())
        .extracting(FocusArea::name)
        .containsExactly("includers", "everything else");
  }

  @Test
  void distancesFallOnTheWayAndLeadThroughTheRightFieldOfATable() throws Exception {
    PatchFocus focus = analyse("device.c", "notify(2)", "notify(77)");
    Aim aim = focus.aim();
    ControlFlow callee = flow(focus, "device_write");
    ControlFlow caller = flow(focus, "__x64_sys_write");

    assertThat(aim.entryDistances()).containsOnlyKeys("write");
    assertThat(aim.distances().get(callee.points()[callee.entry()])).isEqualTo(2);
    assertThat(aim.distances().get(caller.points()[caller.entry()]))
        .isEqualTo(2 + Aim.CALL_DISTANCE);
    assertThat(aim.distances().values()).containsExactlyInAnyOrder(0, 1, 2, 2 + Aim.CALL_DISTANCE);
    assertThat(aim.constants()).contains(77L, 0x1234L, 8L);
    assertThat(aim.words()).contains("device", "device_write", "notify");
    assertThat(aim.areas())
        .extracting(FocusArea::weight)
        .isSortedAccordingTo((a, b) -> b.compareTo(a));
  }

  @Test
  void aimingAtSomeTargetsLeavesOutTheWayToTheOthers() throws Exception {
    kernel.edit("device.c", "notify(count)", "notify(count + 1)");
    PatchFocus focus = analyse("calls.c", "find_device(13)", "find_device(31)");
    LongSet inControl = new LongOpenHashSet(focus.aim().targets());
    inControl.retainAll(focus.binary().pointsOf(flow(focus, "__x64_sys_control").function()));

    assertThat(focus.aim().entryDistances()).containsOnlyKeys("read", "control");
    // The way into a case leads through the switch's jump table.
    assertThat(focus.aimAt(inControl).entryDistances()).containsOnlyKeys("control");
    assertThat(focus.aimAt(inControl).distances()).hasSize(2);
  }

  @Test
  void aMacroIsJudgedByTheCodeThatUsesIt() throws Exception {
    PatchFocus focus = analyse("device.h", "QUEUE_LIMIT 40", "QUEUE_LIMIT 50");

    assertThat(targetFunctions(focus)).containsExactly("device_read");
    assertThat(firstLine(after(focus)).state()).isEqualTo(State.NOT_REACHED);
    assertThat(after(focus, focus.watchPoints()).shortfall(1)).isEmpty();
  }

  @Test
  void aMacroIsNotReachedByTheCodeThatAnotherChangeMadeDiffer() throws Exception {
    kernel.edit("device.c", "30, 45", "30, 46");
    PatchFocus focus = analyse("device.h", "QUEUE_LIMIT 40", "QUEUE_LIMIT 50");

    LineCoverage elsewhere = lineIn("device.h", ran(focus, "__x64_sys_threshold"));
    assertThat(elsewhere.state()).isEqualTo(State.NOT_REACHED);
    assertThat(elsewhere.note()).isEqualTo("no line that uses QUEUE_LIMIT ran");
    assertThat(lineIn("device.h", ran(focus, "device_read")).state()).isEqualTo(State.REACHED);
  }

  @Test
  void aMacroIsFollowedThroughTheMacrosThatAreBuiltOnIt() throws Exception {
    PatchFocus focus =
        analyseBetween(
            """
            #define STEP 2
            #define STRIDE (STEP * 3)
            long walk(long n)
            {
            \tif (probe(n))
            \t\tnotify(STRIDE);
            \treturn n;
            }
            """,
            "STEP 2",
            "STEP 5");
    ControlFlow flow = flow(focus, "walk");

    assertThat(after(focus, flow.points()[flow.entry()]).reached()).isZero();
    assertThat(ran(focus, "walk").reached()).isEqualTo(1);
  }

  @Test
  void aMacroWhoseUseCannotBePlacedNeverCountsAsRunAndAllowsClean() throws Exception {
    PatchFocus focus =
        analyseBetween(
            """
            #define FIRST 2
            long steps[2] = { FIRST, 9 };
            long walk(long n)
            {
            \treturn steps[n & 1];
            }
            """,
            "FIRST 2",
            "FIRST 5");

    assertThat(firstLine(after(focus)).state()).isEqualTo(State.NOT_REACHED);
    assertNeverCountsAsRun(ran(focus, "walk"));
  }

  @Test
  void aFoldedLineNeverCountsAsRunAndAllowsClean() throws Exception {
    PatchFocus focus =
        analyseBetween(
            """
            long walk(long n)
            {
            \tlong step = 1;

            \tif (sizeof(n) > 2) {
            \t\tstep = 2;
            \t}
            \tif (probe(n))
            \t\tnotify(step);
            \treturn n;
            }
            """,
            "step = 2",
            "step = 5",
            "-gno-statement-frontiers");

    assertThat(firstLine(after(focus)).state()).isEqualTo(State.NOT_REACHED);
    assertNeverCountsAsRun(ran(focus, "walk"));
  }

  private static void assertNeverCountsAsRun(PatchCoverage coverage) {
    assertThat(firstLine(coverage).state()).isEqualTo(State.NOT_CODE);
    assertThat(firstLine(coverage).program()).isNull();
    assertThat(coverage.reached()).isZero();
    assertThat(coverage.gaps(1)).isEmpty();
  }

  @Test
  void aLineThatDidNotRunSaysWhatItWaitsFor() throws Exception {
    PatchFocus focus = analyse("device.c", "notify(2)", "notify(77)");
    ControlFlow flow = flow(focus, "device_write");

    assertThat(firstLine(focus.explained(after(focus))).note())
        .isEqualTo("no program entered device_write");
    assertThat(firstLine(focus.explained(after(focus, flow.points()[flow.entry()]))).note())
        .isEqualTo(
            "programs entered device_write, but this line depends on line 21: if (device->level == 0x1234)");
    assertThat(firstLine(ran(focus, "device_write")).note()).isNull();
  }

  @Test
  void changedDataLandsOnItsUsers() throws Exception {
    PatchFocus focus = analyse("device.c", "30, 45", "30, 46");

    assertThat(targetFunctions(focus)).containsExactly("__x64_sys_threshold");
    assertThat(after(focus).shortfall(0)).get().asString().contains("thresholds");
  }

  @Test
  void aChangedTableEntryLandsOnTheNewFunction() throws Exception {
    PatchFocus focus = analyse("device.c", ".read = device_read,", ".read = device_write,");

    assertThat(targetFunctions(focus)).containsExactly("device_write");
  }

  @Test
  void aDeletionMapsToItsNeighbours() throws Exception {
    PatchFocus focus = analyse("device.c", "\tnotify(1);\n", "");

    assertThat(after(focus).files().getFirst().lines())
        .extracting(LineCoverage::line)
        .containsExactly(19, 20);
    assertThat(after(focus).reachable()).isEqualTo(2);
  }

  @Test
  void aDeletionMapsToTheStatementAfterABlankLineAndAComment() throws Exception {
    String check = "\tif (x < 0)\n\t\treturn;\n";
    PatchFocus focus =
        analyseBetween(
            "void guarded(int x)\n{\n\tnotify(7);\n"
                + check
                + "\n\t/* Go on. */\n\tnotify(x);\n}\n",
            check,
            "");

    assertThat(after(focus).files().getFirst().lines())
        .extracting(LineCoverage::text)
        .containsExactly("\tnotify(7);", "\tnotify(x);");
  }

  @Test
  void aRenameNeedsOnlyThatTheFunctionIsEntered() throws Exception {
    PatchFocus focus = analyse("device.c", "device_write", "device_store");
    ControlFlow flow = flow(focus, "device_store");

    assertThat(focus.renames()).containsEntry("device_store", "device_write").hasSize(1);
    assertThat(focus.identicalReason()).isEmpty();
    assertThat(after(focus).shortfall(1)).hasValue("no program entered device_store");
    assertThat(after(focus, flow.points()[flow.entry()]).shortfall(1)).isEmpty();
  }

  @Test
  void commentsThatShiftLineNumbersChangeNoCode() throws Exception {
    PatchFocus focus = analyse("device.c", "#include", "/*\n * Two more.\n */\n#include");

    assertThat(focus.identicalReason()).hasValue("the patch changes no code");
    assertThat(after(focus).count(State.NOT_CODE)).isEqualTo(3);
    assertThat(after(focus).shortfall(1)).isEmpty();
  }

  @Test
  void aRewriteThatCompilesToTheSameCodeNeedsNoCoverage() throws Exception {
    PatchFocus focus = analyse("device.c", "notify(2)", "notify(1 + 1)");

    assertThat(focus.identicalReason()).get().asString().contains("same instructions");
    assertThat(after(focus).shortfall(1)).isEmpty();
  }

  @Test
  void aKernelThatWasNotRebuiltDoesNotPassForUnchangedCode() throws Exception {
    KernelFiles stale = kernel.build();
    Files.setLastModifiedTime(stale.vmlinux(), FileTime.fromMillis(0));
    kernel.edit("device.c", "notify(2)", "notify(77)");

    for (KernelFiles other : List.of(base, stale)) {
      PatchFocus focus = PatchFocus.analyse(kernel.series(), stale, other, List.of());
      assertThat(focus.identicalReason()).get().asString().contains("although the patch changes");
      assertThat(after(focus).shortfall(0)).isPresent();
    }
  }

  @Test
  void aFileThatIsNotBuiltNamesItsOption() throws Exception {
    PatchFocus focus = analyse("extra.c", "return 5", "return 6");

    assertThat(firstLine(after(focus)).option()).isEqualTo("CONFIG_EXTRA");
    assertThat(focus.identicalReason()).get().asString().contains("not built", "CONFIG_EXTRA");
  }

  @Test
  void aModuleIsToBeBuiltIn() throws Exception {
    Files.writeString(folder.resolve(".config"), "CONFIG_EXTRA=m\n");

    assertThat(after(analyse("extra.c", "return 5", "return 6")).shortfall(0))
        .get()
        .asString()
        .contains("module", "CONFIG_EXTRA=y");
  }

  @Test
  void aLineUnderAnUnsetIfdefNamesItsOption() throws Exception {
    LineCoverage line = firstLine(after(analyse("device.c", "notify(3)", "notify(33)")));

    assertThat(line.state()).isEqualTo(State.NOT_BUILT);
    assertThat(line.option()).isEqualTo("CONFIG_DEVICE_TRACE");
  }

  @Test
  void bootCodeAndCodeWithoutKcovAreNotInstrumented() throws Exception {
    kernel.edit("device.c", "notify(4)", "notify(44)");
    PatchCoverage coverage = after(analyse("runtime.c", "last = what", "last = -what"));

    assertThat(coverage.count(State.NOT_INSTRUMENTED)).isEqualTo(2);
    assertThat(coverage.shortfall(0)).get().asString().contains("only at boot", "without KCOV");
  }

  @Test
  void bootCodeAndWhatOnlyItCallsCountOnceTheKernelHasBooted() throws Exception {
    kernel.edit("device.c", "notify(4)", "notify(44)");
    PatchFocus focus = analyse("checks.c", "notify(10)", "notify(100)");

    assertThat(focus.aim().targets()).isEmpty();
    assertThat(focus.coverage(point -> null, false).gaps(1))
        .extracting(CoverageGap::kind)
        .containsExactly(CoverageGap.Kind.NOT_INSTRUMENTED);
    assertThat(focus.coverage(point -> null, true).reached()).isEqualTo(2);
    assertThat(focus.coverage(point -> null, true).gaps(1)).isEmpty();
  }

  @Test
  void codeThatUnloadsAModuleNeedsNoCoverage() throws Exception {
    PatchCoverage coverage = after(analyse("checks.c", "notify(12)", "notify(120)"));

    assertThat(firstLine(coverage).state()).isEqualTo(State.NOT_CODE);
    assertThat(coverage.gaps(1)).isEmpty();
  }

  @Test
  void anIncludeGuardIsNoReachableLine() throws Exception {
    kernel.edit(
        "device.h", "#define SPARE", "#ifndef DEVICE_H\n#define DEVICE_H\n#endif\n#define SPARE");
    PatchFocus focus = analyse("device.h", "QUEUE_LIMIT 40", "QUEUE_LIMIT 50");

    assertThat(after(focus).reachable()).isEqualTo(1);
  }

  @Test
  void everyGapIsReported() throws Exception {
    kernel.edit("extra.c", "return 5", "return 6").edit("device.c", "notify(2)", "notify(77)");

    assertThat(after(analyse("runtime.c", "last = what", "last = -what")).gaps(0.5))
        .extracting(CoverageGap::kind)
        .containsExactly(CoverageGap.Kind.values());
  }

  @Test
  void withoutAPatchItAimsAtWhatDiffers() throws Exception {
    KernelFiles patched = kernel.edit("device.c", "notify(2)", "notify(77)").build();
    PatchFocus focus = PatchFocus.analyse(null, patched, base, List.of());

    assertThat(focus.changedFunctions()).containsExactly("device_write");
    assertThat(focus.aim().targets())
        .isEqualTo(PatchFocus.analyse(kernel.series(), patched, base, List.of()).aim().targets());
  }

  @Test
  void withoutSourceItTrustsTheLineNumbers() throws Exception {
    KernelFiles patched = kernel.edit("device.c", "notify(2)", "notify(77)").build();
    KernelFiles bare = new KernelFiles(patched.obj(), folder.resolve("absent"));
    PatchFocus focus = PatchFocus.analyse(kernel.series(), bare, base, List.of());

    assertThat(focus.notices()).singleElement().asString().contains("kernel_src");
    assertThat(targetFunctions(focus)).containsExactly("device_write");
    assertThat(focus.aim().entryDistances()).containsOnlyKeys("write");
  }

  @Test
  void theUsersAreasMatchFilesAndFunctions() {
    AreaFilter filter = new AreaFilter("mine", 5, List.of("^calls"), List.of("_read$"), List.of());
    PatchFocus focus = PatchFocus.analyse(null, base, null, List.of(filter));

    assertThat(focus.aim().areas()).hasSize(1);
    assertThat(functionsOf(focus, focus.aim().areas().getFirst().points()))
        .containsExactlyInAnyOrder(
            "device_read", "__x64_sys_read", "__x64_sys_write", "__x64_sys_control");
  }

  @Test
  void aKernelIsReadOnceUntilItsFileChanges() throws Exception {
    Path vmlinux = kernel.build().vmlinux();
    KernelBinary first = KernelBinary.open(vmlinux);
    assertThat(KernelBinary.open(vmlinux)).isSameAs(first);

    Files.setLastModifiedTime(vmlinux, FileTime.fromMillis(0));
    assertThat(KernelBinary.open(vmlinux)).isNotSameAs(first);
  }

  @Test
  void unusableKernelsNameTheFix() throws Exception {
    kernel.edit("device.c", "notify(2)", "notify(77)");
    KernelFiles blind = kernel.build("-g0", "-fno-sanitize-coverage=trace-pc");

    assertThatThrownBy(() -> PatchFocus.analyse(kernel.series(), blind, null, List.of()))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("CONFIG_DEBUG_INFO");
    assertThatThrownBy(
            () -> PatchFocus.analyse(null, blind, null, List.of()).binary().requireKcov())
        .hasMessageContaining("CONFIG_KCOV");
    Files.writeString(blind.vmlinux(), "not a kernel");
    assertThatThrownBy(() -> PatchFocus.analyse(null, blind, null, List.of()))
        .hasMessageContaining("not an x86-64 ELF file");
  }

  private PatchFocus analyse(String file, String from, String to) throws Exception {
    kernel.edit(file, from, to);
    return PatchFocus.analyse(kernel.series(), kernel.build(), base, List.of());
  }

  /** Both kernels have this code too, and the patch edits it. */
  private PatchFocus analyseBetween(String code, String from, String to, String... flags)
      throws Exception {
    KernelFiles own = new TinyKernel(folder.resolve("base")).append("device.c", code).build(flags);
    kernel.append("device.c", code).edit("device.c", from, to);
    return PatchFocus.analyse(kernel.series(), kernel.build(flags), own, List.of());
  }

  /** The explained coverage after one call that ran all of a function. */
  private static PatchCoverage ran(PatchFocus focus, String function) {
    return focus.explained(
        after(focus, focus.binary().pointsOf(flow(focus, function).function()).toLongArray()));
  }

  private static LineCoverage lineIn(String path, PatchCoverage coverage) {
    return coverage.files().stream()
        .filter(file -> file.path().equals(path))
        .findFirst()
        .orElseThrow()
        .lines()
        .getFirst();
  }

  /** The coverage after one call that hit these points. */
  private static PatchCoverage after(PatchFocus focus, long... points) {
    LongSet hit = new LongOpenHashSet(focus.withInferred(points));
    return focus.coverage(point -> hit.contains(point) ? "program" : null);
  }

  private static LineCoverage firstLine(PatchCoverage coverage) {
    return coverage.files().getFirst().lines().getFirst();
  }

  private static ControlFlow flow(PatchFocus focus, String name) {
    Symbol function = focus.binary().symbols().named(name).orElseThrow();
    return focus.binary().flow(function);
  }

  private static List<String> targetFunctions(PatchFocus focus) {
    return functionsOf(focus, focus.aim().targets());
  }

  private static List<String> functionsOf(PatchFocus focus, LongSet points) {
    return points
        .longStream()
        .mapToObj(p -> focus.binary().functionAt(p).orElseThrow())
        .distinct()
        .toList();
  }
}
