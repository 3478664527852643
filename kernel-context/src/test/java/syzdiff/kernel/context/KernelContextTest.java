package syzdiff.kernel.context;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.FakeVm.Boot;
import syzdiff.kernel.context.FakeVm.Script;
import syzdiff.kernel.context.Incident.Kind;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.crash.Report;
import syzdiff.kernel.vm.Backend;
import syzdiff.kernel.vm.Vm;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Target;

@Timeout(120)
class KernelContextTest {
  private static final Target TARGET = Descriptions.bundled();

  @TempDir Path folder;
  private final FakeVm vm = new FakeVm("test-0");
  private final List<FakeVm> vms = List.of(vm, new FakeVm("test-1"));
  private final BlockingQueue<Crash> crashes = new LinkedBlockingQueue<>();
  private final Queue<Request> queue = new ConcurrentLinkedQueue<>();
  private Duration silence = Duration.ofMinutes(1);
  private Duration bootLimit = Duration.ofMinutes(1);
  private KernelContext context;
  private FakeVm onFallback;
  private boolean backendTakesBlame = true;

  @AfterEach
  void close() {
    context.close();
  }

  @Test
  void aCrashIsReportedWithItsProgramsAndFuzzingGoesOnWithoutABoot() throws Exception {
    start(Map.of());
    Request before = submit(Script.SUCCEED);
    Request guilty = submit(Script.OOPS);

    Crash crash = crashes.take();

    assertThat(crash.report().title()).isEqualTo(FakeVm.OOPS_TITLE);
    assertThat(crash.lastPrograms()).containsExactly(before.program(), guilty.program());
    assertThat(crash.log()).startsWith("last executing test programs:").contains("lkdtm_WARNING");
    assertThat(guilty.await().outcome()).isEqualTo(Result.Outcome.CRASHED);
    assertThat(submit(Script.SUCCEED).await().answered()).isTrue();
    assertThat(vm.boots).hasValue(1);
  }

  @Test
  void everyRequestGetsAResultWhateverHappensToTheVm() throws Exception {
    start(Map.of());
    Random random = new Random(1);
    List<Script> scripts =
        List.of(Script.SUCCEED, Script.SUCCEED, Script.OOPS, Script.BREAK_VM, Script.DROP_LINK);
    List<Request> requests =
        Stream.generate(() -> submit(scripts.get(random.nextInt(scripts.size()))))
            .limit(40)
            .toList();

    for (Request request : requests) {
      assertThat(request.await().answered() && request.program().size() > 1).isFalse();
    }
  }

  @Test
  void aBrokenVmIsNotACrash() throws Exception {
    start(Map.of());

    assertThat(submit(Script.BREAK_VM).await().outcome()).isEqualTo(Result.Outcome.LOST);
    assertThat(submit(Script.SUCCEED).await().answered()).isTrue();
    assertThat(crashes).isEmpty();
    assertThat(incidents(Kind.VM_BROKE)).containsExactly("1 QEMU died or froze");
  }

  @Test
  void aReportAfterAFloodIsFoundAndItsLogIsBounded() throws Exception {
    start(Map.of());
    submit(Script.FLOOD);
    submit(Script.OOPS);

    Crash crash = crashes.take();

    assertThat(crash.report().title()).isEqualTo(FakeVm.OOPS_TITLE);
    assertThat(crash.log().length()).isLessThan(1 << 20);
  }

  @Test
  void aSuppressedCrashIsNotReported() throws Exception {
    start(Map.of("suppressions", List.of("lkdtm_WARN")));

    assertThat(submit(Script.OOPS).await().answered()).isFalse();
    assertThat(submit(Script.SUCCEED).await().answered()).isTrue();
    assertThat(crashes).isEmpty();
    assertThat(incidents(Kind.SUPPRESSED_CRASH)).containsExactly("1 " + FakeVm.OOPS_TITLE);
  }

  @Test
  void anAgentThatRefusesOrDiesIsBothACrashAndAnIncident() throws Exception {
    start(Map.of());
    for (Script script : List.of(Script.REFUSE, Script.KILL_AGENT)) {
      submit(script);
      assertThat(crashes.take().report().kind()).isEqualTo(CrashKind.AGENT_FAILURE);
    }

    assertThat(incidents(Kind.AGENT_FAILURE))
        .containsExactly("1 agent failure: cannot fork", "1 the agent was killed");
  }

  @Test
  void aCrashInTheMachineCheckIsReportedAndItsProbesAreAskedAgain() throws Exception {
    vm.nextProbes.add(Script.OOPS);
    start(Map.of());

    assertThat(crashes.take().report().title()).isEqualTo(FakeVm.OOPS_TITLE);
    assertThat(incidents(Kind.PROBE_CRASH)).containsExactly("1 " + FakeVm.OOPS_TITLE);
    assertThat(incidents(Kind.PROBE_UNANSWERED)).isEmpty();
  }

  @Test
  void aStateThatDoesNotRestoreIsCountedAndCostsABoot() throws Exception {
    start(Map.of());
    submit(Script.SUCCEED).await();
    vm.restoreFails = true;
    submit(Script.OOPS).await();

    assertThat(submit(Script.SUCCEED).await().answered()).isTrue();
    assertThat(incidents(Kind.RESTORE_FAILED)).containsExactly("2 the state is damaged");
    assertThat(incidents(Kind.BOOT)).containsExactly("2 booted");
  }

  @Test
  void aLeakScanCoversWhatHasRunSinceTheLastOne() throws Exception {
    start(Map.of());
    assertThat(context.scanForLeaks()).isTrue();
    assertThat(vm.scans).hasValue(0);

    submit(Script.SUCCEED).await();
    context.scanForLeaks();
    context.scanForLeaks();
    assertThat(vm.scans).hasValue(1);
    assertThat(crashes).isEmpty();

    submit(Script.LEAK).await();
    context.scanForLeaks();
    assertThat(crashes).extracting(crash -> crash.report().kind()).containsExactly(CrashKind.LEAK);
    assertThat(incidents(Kind.LEAK_SCAN)).hasSize(2);
  }

  @Test
  void aReservationDoesNotWipeOutALeak() throws Exception {
    start(Map.of());
    submit(Script.LEAK).await();

    try (Machine unused = context.reserve()) {
      assertThat(context.scanForLeaks()).isTrue();
      assertThat(crashes).extracting(crash -> crash.report().kind()).contains(CrashKind.LEAK);
    }
  }

  @Test
  void withoutKmemleakThereIsNoScan() throws Exception {
    vm.hasKmemleak = false;
    start(Map.of());
    submit(Script.LEAK).await();

    assertThat(context.scanForLeaks()).isFalse();
  }

  @Test
  void anOopsThatARetryHidesIsKept() throws Exception {
    vm.nextBoots.add(Boot.OOPS);
    start(Map.of());

    assertThat(incidents(Kind.BOOT_OOPS)).containsExactly("1 " + FakeVm.OOPS_TITLE);
    assertThat(incidents(Kind.BOOT)).containsExactly("1 booted");
  }

  @Test
  void aColdBootIsRealAndItsFailureDoesNotEndTheContext() throws Exception {
    start(Map.of());
    context.bootCold();
    assertThat(vm.boots).hasValue(2);

    vm.nextBoots.addAll(List.of(Boot.OOPS, Boot.OOPS, Boot.OOPS, Boot.OOPS));
    assertThatThrownBy(context::bootCold)
        .isInstanceOfSatisfying(BootException.class, e -> assertThat(e.stalled()).isFalse());
    assertThat(submit(Script.SUCCEED).await().answered()).isTrue();
    assertThat(vm.boots).hasValue(5);
  }

  @Test
  void aBootThatPrintsOutlastsTheLimitOfOneThatIsSilent() {
    bootLimit = Duration.ofMillis(100);
    vm.nextBoots.addAll(List.of(Boot.HANG, Boot.PRINT_FOR_EVER));

    assertThatThrownBy(() -> start(Map.of()))
        .isInstanceOfSatisfying(BootException.class, e -> assertThat(e.stalled()).isTrue());
    assertThat(incidents(Kind.BOOT_STALLED))
        .satisfiesExactly(
            silent -> assertThat(silent).contains("no answer for"),
            talkative -> assertThat(talkative).contains("still not up after"));
  }

  @Test
  void aTrialTellsTheKernelsFaultFromTheVms() throws Exception {
    start(Map.of());
    try (Machine machine = context.reserve()) {
      assertThat(kindOf(run(machine, Script.OOPS))).isEqualTo(CrashKind.WARNING);
      assertThat(kindOf(run(machine, Script.ANSWER_THEN_OOPS))).isEqualTo(CrashKind.WARNING);
      assertThat(kindOf(run(machine, Script.DROP_LINK))).isEqualTo(CrashKind.LOST_CONNECTION);
      assertThat(kindOf(run(machine, Script.LEAK))).isEqualTo(CrashKind.LEAK);
      assertThat(run(machine, Script.BREAK_VM)).isInstanceOf(Trial.Failed.class);
      assertThat(run(machine, Script.SUCCEED)).isInstanceOf(Trial.Survived.class);
    }
    assertThat(crashes).isEmpty();
  }

  @Test
  void silenceIsACrash() throws Exception {
    silence = Duration.ofSeconds(2);
    start(Map.of());
    try (Machine machine = context.reserve()) {
      assertThat(kindOf(run(machine, Script.FALL_SILENT))).isEqualTo(CrashKind.NO_OUTPUT);
    }
  }

  @Test
  void restoringIsFreeUntilSomethingRunsAndRebootingIsReal() throws Exception {
    start(Map.of());
    try (Machine machine = context.reserve()) {
      run(machine, Script.SUCCEED);
      int lives = vm.lives.get();
      int boot = machine.boot();

      machine.restore();
      machine.restore();
      run(machine, Script.SUCCEED);
      assertThat(vm.lives).hasValue(lives + 1);
      assertThat(machine.boot()).isEqualTo(boot);

      machine.reboot();
      assertThat(vm.boots).hasValue(2);
      assertThat(machine.boot()).isNotEqualTo(boot);
    }
    assertThat(submit(Script.SUCCEED).await().answered()).isTrue();
  }

  @Test
  void fuzzingVmsAreNeverLent() throws Exception {
    start(Map.of("vm", Map.of("count", 2), "fuzzing_vms", 1));
    FutureTask<Machine> second = new FutureTask<>(context::reserve);
    try (Machine first = context.reserve()) {
      Thread.startVirtualThread(second);
      for (int i = 0; i < 10; i++) {
        assertThat(submit(Script.SUCCEED).await().answered()).isTrue();
      }
      assertThat(second).isNotDone();
    }
    second.get().close();
  }

  @Test
  void theWatchedPointsSurviveACrash() throws Exception {
    start(Map.of());
    context.watch(new long[] {7, 9});
    submit(Script.OOPS).await();
    vm.watched = List.of();

    submit(Script.SUCCEED).await();

    assertThat(vm.watched).containsExactly(7L, 9L);
  }

  @Test
  void closingAnswersWhatIsInFlightAndEndsReservations() throws Exception {
    start(Map.of());
    Request stuck = new Request(Script.FALL_SILENT.program(TARGET), FakeVm.SCRIPTED);
    CountDownLatch taken = new CountDownLatch(1);
    context.serve(() -> {
      boolean first = taken.getCount() > 0;
      taken.countDown();
      return first ? stuck : null;
    });
    taken.await();

    context.close();

    assertThat(stuck.await().outcome()).isEqualTo(Result.Outcome.LOST);
    assertThatThrownBy(context::reserve).isInstanceOf(InterruptedException.class);
    assertThat(crashes).isEmpty();
  }

  @Test
  void anOopsAtBootIsTheKernelsFailure() {
    vm.nextBoots.addAll(List.of(Boot.OOPS, Boot.OOPS, Boot.OOPS));

    assertThatThrownBy(() -> start(Map.of()))
        .isInstanceOfSatisfying(
            BootException.class,
            e -> assertThat(e.report().map(Report::title)).contains(FakeVm.OOPS_TITLE));
    assertThat(vm.boots).hasValue(3);
  }

  @Test
  void aQemuThatDoesNotStartIsTheUsersProblem() {
    vm.refusesToStart = true;

    assertThatThrownBy(() -> start(Map.of()))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("invalid option");
  }

  @Test
  void anAgentOfAnotherVersionIsRefused() {
    vm.agentVersion = "0ld";

    assertThatThrownBy(() -> start(Map.of()))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("agent version 0ld");
  }

  @Test
  void disablingAllCallsIsRefusedWithTheReasons() {
    assertThatThrownBy(() -> start(Map.of("enable_syscalls", List.of("inotify_rm_watch"))))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("all calls are disabled", "inotify_rm_watch: needs the resource");
  }

  @Test
  void aKernelThatIsRebuiltDuringTheRunEndsIt() throws Exception {
    start(Map.of());
    submit(Script.SUCCEED).await();
    Files.writeString(folder.resolve("vmlinux"), "another build");
    submit(Script.OOPS);

    assertThat(context.failure().get()).hasMessageContaining("vmlinux was replaced");
  }

  @Test
  void aFirstBootThatFailsIsTriedOnTheFallbackAndLeavesNoMarkOnTheKernel() throws Exception {
    vm.nextBoots.addAll(Collections.nCopies(3, FakeVm.Boot.OOPS));
    onFallback = new FakeVm("test-0");
    start(Map.of());

    assertThat(submit(Script.SUCCEED).await().answered()).isTrue();
    assertThat(onFallback.boots).hasValue(1);
    assertThat(incidents(Kind.BOOT_OOPS)).isEmpty();
  }

  @Test
  void aKernelThatBootsOnlyOnTheFallbackIsAtFaultIfAnotherNeededNone() {
    vm.nextBoots.addAll(Collections.nCopies(3, FakeVm.Boot.OOPS));
    onFallback = new FakeVm("test-0");
    backendTakesBlame = false;

    assertThatThrownBy(() -> start(Map.of()))
        .isInstanceOf(BootException.class)
        .hasMessageContaining(FakeVm.OOPS_TITLE);
  }

  private void start(Map<String, Object> keys) throws Exception {
    Map<String, Object> all = new HashMap<>(keys);
    all.put("kernel_obj", folder.toString());
    KernelConfig config = ConfigReader.of(folder.resolve("test.cfg"), all);
    context =
        new KernelContext("test", config, new ContextOptions(false, true, folder), crashes::add);
    Duration moment = Duration.ofMillis(50);
    context.launch(
        rpc ->
            new Backend() {
              @Override
              public Vm create(int index) {
                return vms.get(index).joinedTo(rpc);
              }

              @Override
              public Duration bootLimit() {
                return bootLimit;
              }

              @Override
              public Optional<Backend> fallback(String failure) {
                return Optional.ofNullable(onFallback).map(other -> index -> other.joinedTo(rpc));
              }

              @Override
              public boolean takeBlame(String failure) {
                return backendTakesBlame;
              }
            },
        CompletableFuture.completedFuture(TARGET),
        new Patience(moment, silence, moment, Duration.ofMinutes(1)));
    context.awaitReady();
    context.serve(queue::poll);
  }

  private List<String> incidents(Kind kind) {
    return context.incidents().stream()
        .filter(incident -> incident.kind() == kind)
        .map(incident -> incident.count() + " " + incident.detail())
        .toList();
  }

  private Request submit(Script script) {
    Request request = new Request(script.program(TARGET), FakeVm.SCRIPTED);
    queue.add(request);
    return request;
  }

  private static Trial run(Machine machine, Script script) throws InterruptedException {
    return machine.run(
        List.of(script.program(TARGET)), FakeVm.SCRIPTED, Duration.ZERO, Duration.ZERO);
  }

  private static CrashKind kindOf(Trial trial) {
    assertThat(trial).isInstanceOf(Trial.Crashed.class);
    return ((Trial.Crashed) trial).crash().report().kind();
  }
}
