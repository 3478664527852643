package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;
import static syzdiff.app.cli.KernelConfigs.UNIX_CALLS;
import static syzdiff.app.cli.KernelConfigs.only;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Status;

/** Whole runs on real VMs, with something going wrong. No finding is lost, and nothing is left. */
@Tag("faults")
class FaultsTest {
  private static final String BUG = "unix-getname.patch";
  private static final String TITLE = "KASAN: null-ptr-deref Read in unix_getname";

  /** Its getppid kills the agent, its getegid floods the console, its getpgrp garbles the link. */
  private static final String UNRULY = "unruly-guest.patch";

  @TempDir Path folder;
  private Path base;
  private Path patched;
  private String patch;

  private void kernels(String calls, String change) throws Exception {
    patch = change;
    base = KernelConfigs.write(folder, "base", only(calls));
    patched = KernelConfigs.write(folder, "new", only(calls), change);
  }

  private List<Object> arguments(Object... more) {
    List<Object> all =
        new ArrayList<>(
            List.of("-base", base, "-new", patched, "-patch", Invocation.regression(patch)));
    all.addAll(List.of(more));
    return all;
  }

  private LiveRun start(Object... more) throws IOException {
    return new LiveRun(folder, List.of(), arguments(more));
  }

  private RunResult result() {
    return ResultFiles.read(folder.resolve("new")).result();
  }

  private void assertAccusedOfTheBugAlone(LiveRun run) throws Exception {
    assertThat(run.exitCode()).as(run.output()).isEqualTo(1);
    assertThat(result().findings())
        .as(run.output())
        .filteredOn(finding -> finding.status() == Status.PATCHED_ONLY)
        .singleElement()
        .satisfies(bug -> {
          assertThat(bug.title()).isEqualTo(TITLE);
          assertThat(bug.base().reproducer().runs()).isGreaterThanOrEqualTo(51);
          assertThat(bug.files()).contains("repro.prog");
        });
  }

  @AfterEach
  void noTemporaryFileIsLeft() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      assertThat(files)
          .noneMatch(file -> file.toString().endsWith(".tmp"))
          .noneMatch(file -> file.getParent().equals(folder.resolve("tmp")));
    }
  }

  @Test
  void killedAndFrozenQemusCastNoDoubtOnAHarmlessPatch() throws Exception {
    kernels("timerfd_* close", "timerfd-clean.patch");
    try (LiveRun run = start()) {
      for (String signal : List.of("KILL", "STOP")) {
        run.harmVm("patched", "fuzzing", patched, signal);
        run.harmVm("base", "fuzzing", base, signal);
        run.awaitMoreCompared(400);
      }
      run.awaitEnoughForClean();
      run.signal("TERM");
      assertThat(run.exitCode()).as(run.output()).isZero();
      assertThat(run.output()).contains("QEMU died or froze");
      assertThat(result().findings()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"KILL", "STOP"})
  void aVerdictSurvivesTheLossOfQemuInReproductionAndInTheCheckOnBase(String signal)
      throws Exception {
    kernels(UNIX_CALLS, BUG);
    try (LiveRun run = start("-fail-fast")) {
      run.harmVm("patched", "reserved", patched, signal);
      run.awaitResult(result -> result.at("/findings/0/reproducer").isObject());
      run.harmVm("base", "reserved", base, signal);
      assertAccusedOfTheBugAlone(run);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "getppid, Attempted to kill init",
    "getegid, flood 2999",
    "getpgrp, code: lost connection"
  })
  void aKilledAgentAFloodOrGarbageFromBothKernelsAccusesNobody(String call, String sign)
      throws Exception {
    base = KernelConfigs.write(folder, "base", only(call), UNRULY);
    patched = KernelConfigs.write(folder, "new", only(call), UNRULY);
    List<?> arguments =
        List.of("-base", base, "-new", patched, "-force", "-debug", "-min-programs", "10");
    try (LiveRun run = new LiveRun(folder, List.of(), arguments)) {
      run.awaitOutput(sign);
      run.awaitMoreCompared(30);
      run.awaitEnoughForClean();
      run.signal("TERM");

      assertThat(run.exitCode()).as(run.output()).isZero();
      assertThat(result().findings()).allMatch(bug -> bug.status() == Status.AFFECTS_BOTH);
    }
  }

  @Test
  void aFindingMadeOnAFullDiskIsWrittenWhenThereIsRoom() throws Exception {
    kernels(UNIX_CALLS, BUG);
    Path workdir = Files.createDirectories(folder.resolve("new"));
    Path copy = folder.resolve("copy");
    String script =
        "mount -t tmpfs -o size=8m disk '%s' && { \"$@\"; code=$?; cp -r '%s' '%s'; exit $code; }"
            .formatted(workdir, workdir, copy);
    assumeThat(new ProcessBuilder("unshare", "-rm", "true").start().waitFor())
        .as("a small disk needs user namespaces")
        .isZero();
    List<String> onSmallDisk = List.of("unshare", "-rm", "sh", "-c", script, "sh");
    try (LiveRun run = new LiveRun(folder, onSmallDisk, arguments("-time", "35s"))) {
      run.awaitOutput("aiming at");
      Path filler = run.inside(workdir.resolve("filler"));
      new ProcessBuilder("cp", "/dev/zero", filler.toString()).start().waitFor();
      run.awaitOutput("[patched-only] " + TITLE);
      assertThat(run.output()).contains("the disk is full");
      Files.delete(filler);
      assertThat(run.exitCode()).as(run.output()).isEqualTo(1);
    }
    assertThat(copy.resolve("crashes").resolve(Finding.idOf(TITLE)).resolve("repro.prog"))
        .content()
        .contains("getpeername");
    assertThat(ResultFiles.read(copy).result().findings()).hasSize(1);
  }

  @Test
  void signalsAtRandomMomentsLoseNoFinding() throws Exception {
    kernels(UNIX_CALLS, BUG);
    Path stored = folder.resolve("new/crashes/" + Finding.idOf(TITLE) + "/finding.json");
    Random random = new Random(1);
    boolean found = false;
    for (int round = 0; round < 8; round++) {
      try (LiveRun run = start()) {
        run.letRun(Duration.ofMillis(random.nextInt(12_000)));
        run.signal(round % 2 == 0 ? "KILL" : "TERM");
        assertThat(run.exitCode()).as(run.output()).isNotZero();
        found |= run.output().contains(TITLE);
        assertThat(!found || Files.exists(stored)).as(run.output()).isTrue();
      }
    }
    try (LiveRun run = start("-fail-fast")) {
      assertAccusedOfTheBugAlone(run);
    }
  }

  @Test
  void aSecondRunOnTheWorkdirOrThePortIsRefusedAndDoesNoHarm() throws Exception {
    kernels(UNIX_CALLS, BUG);
    try (LiveRun run = start("-fail-fast");
        ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      run.awaitOutput("aiming at");
      Invocation.of(arguments("-http", ":" + taken.getLocalPort()).toArray())
          .assertError("cannot serve the page", "-http");
      Invocation.of(arguments().toArray()).assertError("workdir");
      assertAccusedOfTheBugAlone(run);
    }
  }
}
