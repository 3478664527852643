package syzdiff.repro.leak;

import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.repro.fake.Fakes.program;
import static syzdiff.repro.leak.FakeHeap.Fate.FREED_BY_TIMER;
import static syzdiff.repro.leak.FakeHeap.Fate.HELD;
import static syzdiff.repro.leak.FakeHeap.Fate.LOST;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import syzdiff.kernel.heap.Counted;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Program;
import syzdiff.repro.fake.Fakes;
import syzdiff.repro.finding.Exposure;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Status;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.Kernel;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.loop.Recheck;

class LeakSearchTest {
  private static final Counted BUFFER = objects("kmalloc-32", "make_buffer");
  private static final Counted RECORD = objects("kmalloc-64", "make_record");
  private static final Counted FILES = new Counted.References("file");
  private static final Predicate<Call> SYNC = named("sync");
  private static final Predicate<Call> GETUID = named("getuid");

  private final Fakes fakes = new Fakes();
  private final FakeHeap patched = new FakeHeap();
  private final FakeHeap base = new FakeHeap();

  private static Counted objects(String cache, String site) {
    return new Counted.SlabObjects(
        cache, 32, List.of("kasan_save_stack+0x1/0x9", "__kmalloc+0x1/0x9", site + "+0x1/0x9"));
  }

  private static Predicate<Call> named(String name) {
    return call -> call.syscall().name().equals(name);
  }

  private static Predicate<Call> faultInSync(int number) {
    return SYNC.and(call -> call.properties().failNth() == number);
  }

  /** Takes turns until no program waits. */
  private LeakSearch search() throws InterruptedException {
    Program changed = program("sync", "getuid", "getgid");
    LongSet points = new LongOpenHashSet();
    for (Call call : changed.calls()) {
      points.add(FakeHeap.point(call));
      points.add(FakeHeap.point(call) + 1);
    }
    Lab usual = fakes.lab();
    Kernel kernel =
        new Kernel(
            usual.patched().machines(),
            (program, options) -> patched.resultOf(program),
            report -> report,
            () -> Exposure.NONE,
            false);
    Lab lab =
        new Lab(
            kernel,
            usual.base(),
            usual.target(),
            usual.environment(),
            usual.patch(),
            usual.mutation(),
            usual.dice(),
            usual.clock(),
            usual.findings());
    LeakCandidates candidates = new LeakCandidates(points);
    for (String call : List.of("getgid", "sync", "getuid")) {
      Program padded = program("getpid", "gettid", call, "getpid");
      candidates.offer(padded, patched.resultOf(padded));
    }
    LeakSearch search = new LeakSearch(lab, candidates, patched, base, true, () -> false);
    while (!candidates.isEmpty()) {
      search.turn(10);
    }
    return search;
  }

  private List<String> titles() throws InterruptedException {
    search();
    return fakes.findings.all().stream().map(Finding::title).toList();
  }

  @Test
  void lostMemoryIsAccusedWithItsSiteAndAShortReproducer() throws Exception {
    patched.leaves(SYNC, BUFFER, LOST);

    assertThat(titles()).containsExactly("leak of memory allocated in make_buffer");
    Finding finding = fakes.only();
    assertThat(finding.status()).isEqualTo(Status.PATCHED_ONLY);
    assertThat(finding.kind()).isEqualTo(FindingKind.LEAK);
    assertThat(finding.reason()).contains("24 runs left 24 more objects in kmalloc-32");
    assertThat(finding.reproducer().program().strip()).isEqualTo("sync()");
    assertThat(finding.base().reproducer()).isEqualTo(new Tally(0, 24, 1));
    assertThat(LeakRecheck.fits(finding)).isTrue();
  }

  @Test
  void twoLeaksAreTwoFindingsAndAReferenceIsNamedBeforeWhatItHolds() throws Exception {
    patched.leaves(SYNC, BUFFER, LOST).leaves(GETUID, RECORD, LOST).leaves(GETUID, FILES, LOST);

    assertThat(titles())
        .containsExactlyInAnyOrder(
            "leak of memory allocated in make_buffer",
            "leak of references to struct file in getuid");
  }

  @Test
  void aKernelThatDoesNotGrowHasEachPathCheckedOnce() throws Exception {
    // Three calls, and each once more with a fault.
    assertThat(search().checked()).isEqualTo(6);
    assertThat(fakes.findings.all()).isEmpty();
  }

  @Test
  void slowProgramsRunOnceEach() throws Exception {
    patched.programTime = Duration.ofSeconds(1);

    assertThat(search().checked()).isEqualTo(patched.runs);
  }

  @Test
  void aSlowProgramsLossIsFoundToo() throws Exception {
    patched.programTime = Duration.ofSeconds(1);
    patched.leaves(SYNC, BUFFER, LOST).leaves(GETUID, RECORD, HELD);

    assertThat(titles()).containsExactly("leak of memory allocated in make_buffer");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aStuckNamespaceIsLaidToTheProgramThatBlockedIt(int programSeconds) throws Exception {
    patched.programTime = Duration.ofSeconds(programSeconds);
    patched.leaves(GETUID, objects("net_namespace", "copy_net_ns"), FakeHeap.Fate.BLOCKING);

    assertThat(titles()).containsExactly("leak of network namespaces in getuid");
    assertThat(fakes.only().status()).isEqualTo(Status.PATCHED_ONLY);
  }

  @Test
  void otherGrowthOnBaseDoesNotExcuseAStuckNamespace() throws Exception {
    Counted pages = new Counted.Pages();
    patched.leaves(SYNC, objects("net_namespace", "copy_net_ns"), HELD).leaves(SYNC, pages, HELD);
    base.leaves(SYNC, pages, LOST).leaves(SYNC, RECORD, HELD);

    assertThat(titles()).containsExactly("leak of network namespaces in sync");
  }

  @Test
  void namespacesAndPagesThatBaseKeepsTooAreNotAccused() throws Exception {
    for (FakeHeap kernel : List.of(patched, base)) {
      kernel
          .leaves(SYNC, objects("net_namespace", "copy_net_ns"), HELD)
          .leaves(GETUID, new Counted.Pages(), LOST);
    }

    assertThat(titles()).isEmpty();
  }

  @Test
  void aNamespaceThatATimerKeepsIsNoLeak() throws Exception {
    patched
        .leaves(SYNC, objects("net_namespace", "copy_net_ns"), FREED_BY_TIMER)
        .leaves(SYNC, NetworkNamespaces.USERS, FREED_BY_TIMER);

    assertThat(titles()).isEmpty();
  }

  @Test
  void growthThatEndsDuringTheSearchDoesNotHideALeak() throws Exception {
    for (String noisy : List.of("getgid", "getuid")) {
      patched.leaves(named(noisy), objects("kmalloc-8", noisy), HELD, 14);
    }
    patched.leaves(SYNC, BUFFER, LOST);

    assertThat(titles()).containsExactly("leak of memory allocated in make_buffer");
  }

  @Test
  void aLeakAfterAFailedAllocationIsFound() throws Exception {
    patched.leaves(faultInSync(1), BUFFER, LOST);

    assertThat(titles()).hasSize(1);
    assertThat(fakes.only().reproducer().program()).contains("fail_nth: 1");
    assertThat(fakes.only().base().variants()).isEqualTo(FakeHeap.FAULT_POINTS + 1);
  }

  @Test
  void anOldLeakUnderAnotherFaultNumberIsNotAccused() throws Exception {
    patched.leaves(faultInSync(1), BUFFER, LOST);
    base.leaves(faultInSync(4), BUFFER, LOST);

    assertThat(titles()).isEmpty();
  }

  @Test
  void anOldLeakWithAnotherSizeAndSiteIsNotAccusedAndHidesNoOther() throws Exception {
    patched.leaves(SYNC, BUFFER, LOST).leaves(GETUID, FILES, LOST);
    base.leaves(SYNC, RECORD, LOST);

    assertThat(titles()).containsExactly("leak of references to struct file in getuid");
  }

  @Test
  void aLastingObjectMayGetLarger() throws Exception {
    patched.leaves(SYNC, RECORD, HELD).leaves(SYNC, BUFFER, HELD).leaves(SYNC, FILES, LOST);
    base.leaves(SYNC, RECORD, HELD);

    assertThat(titles()).isEmpty();
  }

  @Test
  void aNewInterfaceMayCreateLastingObjects() throws Exception {
    patched.leaves(SYNC, RECORD, HELD).leaves(SYNC, new Counted.References("dentry"), LOST);
    base.refuses = SYNC;

    assertThat(titles()).isEmpty();
  }

  @Test
  void aNewInterfaceMayNotLoseMemory() throws Exception {
    patched.leaves(SYNC, RECORD, LOST);
    base.refuses = SYNC;

    assertThat(titles()).containsExactly("leak of memory allocated in make_record");
  }

  @Test
  void aBoundedHistoryAndALateFreeAreNoLeaks() throws Exception {
    patched.leaves(SYNC, RECORD, HELD, 256).leaves(GETUID, BUFFER, FREED_BY_TIMER);

    assertThat(titles()).isEmpty();
  }

  @Test
  void theLazilyFreedPartsOfVmallocAreNoLeak() throws Exception {
    patched
        .leaves(SYNC, objects("vmap_area", "alloc_vmap_area"), HELD)
        .leaves(SYNC, new Counted.Pages(), LOST);

    assertThat(titles()).isEmpty();
  }

  @Test
  void endlessGrowthThatTheKernelPointsToIsOnlySuspected() throws Exception {
    patched.leaves(SYNC, RECORD, HELD);

    assertThat(titles()).containsExactly("growth of memory allocated in make_record");
    assertThat(fakes.only().status()).isEqualTo(Status.SUSPECTED);
  }

  @Test
  void aBaseThatCannotRunAccusesNobody() throws Exception {
    patched.leaves(SYNC, BUFFER, LOST);
    base.broken = true;

    assertThat(search().hasSuspect()).isTrue();
    assertThat(fakes.findings.all()).isEmpty();
  }

  @Test
  void aThirdKernelShowsALeakUnderAnyFaultNumber() throws Exception {
    Program reproducer = program("sync() (fail_nth: 1)");
    patched.leaves(faultInSync(3), BUFFER, LOST);
    base.leaves(SYNC, RECORD, HELD);

    assertThat(LeakRecheck.of(reproducer, Status.PATCHED_ONLY, patched))
        .isEqualTo(Recheck.Answer.SHOWS);
    assertThat(LeakRecheck.of(reproducer, Status.PATCHED_ONLY, base))
        .isEqualTo(Recheck.Answer.SURVIVES);
    assertThat(LeakRecheck.of(reproducer, Status.SUSPECTED, base)).isEqualTo(Recheck.Answer.SHOWS);
  }
}
