package syzdiff.patchfocus.focus;

import static org.assertj.core.api.Assertions.assertThat;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.fuzzer.aim.Aim;
import syzdiff.patchfocus.binary.Symbol;

class AimTest {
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
  void aRegisteredHandlerIsReachedOnlyThroughFieldsOfItsType() throws Exception {
    Aim aim = analyse("links.c", "probe(22)", "probe(220)").aim();

    assertThat(aim.entryDistances()).containsOnlyKeys("sendmsg");
    assertThat(aim.words()).contains("MESSAGE_DELETE").doesNotContain("MESSAGE_NEW");
    assertThat(aim.constants()).contains(37L).doesNotContain(36L);
  }

  @Test
  void theNamesAndNumbersOfEveryStepOnTheWayAreCarried() throws Exception {
    PatchFocus focus = analyse("links.c", "probe(21)", "probe(210)");

    assertThat(focus.aim().words())
        .contains("fancy", "KIND_FANCY", "MESSAGE_NEW")
        .doesNotContain("plain");
    assertThat(focus.aim().constants()).contains(71L, 36L).doesNotContain(70L, 37L);
    assertThat(focus.callers().keySet())
        .extracting(Symbol::name)
        .containsExactly("fancy_change", "route_new", "__x64_sys_sendmsg");
  }

  @Test
  void aNotifierIsReachedOnlyThroughItsOwnChain() throws Exception {
    assertThat(analyse("links.c", "probe(23)", "probe(230)").aim().entryDistances())
        .containsOnlyKeys("ioctl");
  }

  @Test
  void theValuesAroundTheOldAndTheNewLimitComeFirst() throws Exception {
    Aim aim = analyse("checks.c", "size > 100", "size > QUEUE_LIMIT * 8").aim();

    assertThat(aim.constants()).startsWith(99L, 100L, 101L).contains(319L, 320L, 321L);
  }

  @Test
  void theReadersOfAValueThatIsNoLongerBoundedAreTargetsButNoLinesOfThePatch() throws Exception {
    PatchFocus focus = analyse("checks.c", "\tif (level > 63)\n\t\treturn -22;\n", "");
    LongSet readers = new LongOpenHashSet(focus.aim().targets());
    readers.removeAll(focus.changedPoints());

    // The level of a device is another field with the same name.
    assertThat(functionsOf(focus, readers)).containsExactly("show_level");
    assertThat(functionsOf(focus, focus.changedPoints())).containsExactly("set_level");
    assertThat(focus.watchPoints()).contains(readers.toLongArray());
    assertThat(focus.coverage(point -> readers.contains(point) ? "program" : null).reached())
        .isZero();
    // The way leads to the readers only once the patch's own targets are left out.
    assertThat(focus.aim().distances().keySet()).doesNotContainAnyElementsOf(readers);
    assertThat(focus.aimAt(readers).distances().keySet()).containsAll(readers);
  }

  @Test
  void theReadersOfAFieldThatThePatchWritesAreTargets() throws Exception {
    PatchFocus focus = analyse("checks.c", "lamp.level = level;", "lamp.level = level + 9;");

    assertThat(functionsOf(focus, focus.aim().targets()))
        .containsExactlyInAnyOrder("set_level", "show_level");
  }

  @Test
  void theFurthestPointIsTheLastConditionThatRanOnTheWay() throws Exception {
    KernelFiles patched = kernel.edit("checks.c", "notify(mode);", "notify(mode + 9);").build();
    PatchFocus focus = PatchFocus.analyse(kernel.series(), patched, base, List.of());

    assertThat(focus.furthestPoint(point -> false)).isEmpty();
    assertThat(focus.furthestPoint(hitBy(patched, 1)::contains))
        .hasValue("refuse_either at checks.c:33: if (probe(mode) || probe(size) == 3)");
    assertThat(focus.furthestPoint(hitBy(patched, 0)::contains)).isEmpty();
  }

  @Test
  void theFurthestPointMayBeACallThatLedElsewhere() throws Exception {
    PatchFocus focus = analyse("links.c", "probe(21)", "probe(210)");
    Symbol dispatcher = focus.binary().symbols().named("route_new").orElseThrow();

    assertThat(focus.furthestPoint(focus.binary().pointsOf(dispatcher)::contains))
        .hasValue("route_new at links.c:56: return current_kind->change(message->type, 0);");
  }

  private static LongSet hitBy(KernelFiles patched, long mode) throws Exception {
    return new LongOpenHashSet(TinyKernel.trace(patched, "refuse_either", mode, 0));
  }

  private PatchFocus analyse(String file, String from, String to) throws Exception {
    kernel.edit(file, from, to);
    return PatchFocus.analyse(kernel.series(), kernel.build(), base, List.of());
  }

  private static List<String> functionsOf(PatchFocus focus, LongSet points) {
    return points
        .longStream()
        .mapToObj(p -> focus.binary().functionAt(p).orElseThrow())
        .distinct()
        .toList();
  }
}
