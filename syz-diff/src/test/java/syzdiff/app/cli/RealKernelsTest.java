package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.app.result.Options;
import syzdiff.app.result.Reason;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.ResultSchema;
import syzdiff.app.result.RunResult;
import syzdiff.kernel.build.KernelSource;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Status;

/** The main job, on real kernels in real VMs. The calls are narrowed to keep it quick. */
@Tag("kernel")
class RealKernelsTest {
  private static final String UNIX_CALLS = KernelConfigs.only(KernelConfigs.UNIX_CALLS);

  @TempDir Path folder;

  private Path config(String name, String keys, String... patches) throws Exception {
    return KernelConfigs.write(folder, name, keys, patches);
  }

  private RunResult result() throws IOException {
    assertThat(ResultSchema.violations(Files.readString(folder.resolve("new/result.json"))))
        .isEmpty();
    assertThat(ProcessHandle.current().descendants())
        .noneMatch(process -> process.info().command().orElse("").contains("qemu"));
    return ResultFiles.read(folder.resolve("new")).result();
  }

  @Test
  void aBugThatThePatchBringsIsPatchedOnly() throws Exception {
    Invocation run =
        Invocation.of(
            "-base",
            config("base", UNIX_CALLS),
            "-new",
            config("new", UNIX_CALLS, "unix-getname.patch"),
            "-patch",
            Invocation.regression("unix-getname.patch"),
            "-cold",
            "-fail-fast",
            "-time",
            "8m");

    assertThat(run.exitCode()).as(run.toString()).isEqualTo(1);
    assertThat(run.out()).contains("patched-only: KASAN: null-ptr-deref Read in unix_getname");
    Finding bug = result().findings().getFirst();
    assertThat(bug.base().reproducer().crashes()).isZero();
    assertThat(bug.base().reproducer().runs()).isGreaterThanOrEqualTo(44);
    assertThat(bug.reproducer().calls()).isLessThanOrEqualTo(3);
    assertThat(bug.reproducer().standalone()).isEqualTo(Reproducer.Standalone.CONFIRMED);
    assertThat(bug.frames())
        .anyMatch(frame -> frame.touched() && "net/unix/af_unix.c".equals(frame.file()));
    assertThat(folder.resolve("new/crashes").resolve(bug.id()).resolve("repro.prog"))
        .content()
        .contains("getpeername");
  }

  /** Runs until a finding has this status and nothing is left to do, however slow the host is. */
  private LiveRun runUntil(String status, Path base, Path patched, String patch) throws Exception {
    LiveRun run =
        new LiveRun(
            folder,
            List.of(),
            List.of(
                "-base",
                base,
                "-new",
                patched,
                "-patch",
                Invocation.regression(patch),
                "-min-programs",
                "100"));
    try (run) {
      run.awaitResult(result -> {
        List<String> statuses = result.path("findings").findValuesAsText("status");
        return statuses.contains(status)
            && !statuses.contains("in-progress")
            && result.at("/stats/compared").asLong() > 0
            && result.at("/patch_coverage/reached").equals(result.at("/patch_coverage/reachable"));
      });
      if (status.equals("affects-both")) {
        run.awaitEnoughForClean();
      }
      run.signal("TERM");
      run.exitCode();
    }
    return run;
  }

  @Test
  void aBugInBothKernelsDoesNotAccuseThePatchThatRenamesItsFunction() throws Exception {
    LiveRun run =
        runUntil(
            "affects-both",
            config("base", UNIX_CALLS, "unix-getname.patch"),
            config("new", UNIX_CALLS, "unix-getname.patch", "unix-rename.patch"),
            "unix-rename.patch");

    assertThat(run.exitCode()).as(run.output()).isZero();
    assertThat(result().findings())
        .isNotEmpty()
        .allMatch(finding -> finding.status() == Status.AFFECTS_BOTH);
  }

  @Test
  void aHarmlessPatchIsCleanOnlyOnceItHasEarnedIt() throws Exception {
    String calls = KernelConfigs.only("timerfd_* close");
    List<Object> job =
        List.of(
            "-base",
            config("base", calls),
            "-new",
            config("new", calls, "timerfd-clean.patch"),
            "-patch",
            Invocation.regression("timerfd-clean.patch"));
    try (LiveRun cut =
        new LiveRun(
            folder, List.of(), Stream.concat(job.stream(), Stream.of("-time", "10m")).toList())) {
      cut.awaitMoreCompared(10);
      cut.signal("TERM");
      assertThat(cut.exitCode()).as(cut.output()).isEqualTo(3);
    }
    assertThat(result().reasons())
        .extracting(Reason::kind)
        .contains(Reason.Kind.CUT_SHORT, Reason.Kind.TOO_FEW_PROGRAMS);

    try (LiveRun run = new LiveRun(folder, List.of(), job)) {
      run.awaitEnoughForClean();
      run.signal("TERM");
      assertThat(run.exitCode()).as(run.output()).isZero();
    }
    RunResult result = result();
    assertThat(result.evidence().exercise().programs())
        .isGreaterThanOrEqualTo(Options.DEFAULT_MIN_PROGRAMS);
    assertThat(result.findings()).isEmpty();
    assertThat(result.patchCoverage().reached())
        .isPositive()
        .isEqualTo(result.patchCoverage().reachable());
  }

  @Test
  void aChangedErrnoIsABehaviourChange() throws Exception {
    String calls = KernelConfigs.only("eventfd write");
    LiveRun run =
        runUntil(
            "behaviour-change",
            config("base", calls),
            config("new", calls, "eventfd-errno.patch"),
            "eventfd-errno.patch");

    assertThat(run.exitCode()).as(run.output()).isEqualTo(3);
    assertThat(result().findings())
        .isNotEmpty()
        .allMatch(finding -> finding.status() == Status.BEHAVIOUR_CHANGE);
    assertThat(run.output()).contains("EMSGSIZE", "EINVAL");
  }

  @Test
  void aReviewOfCodeThatIsNotBuiltNamesTheOption() throws Exception {
    Invocation run =
        Invocation.of(
            "review",
            "-src",
            KernelSource.debian().path(),
            "-kconfig",
            Invocation.regression("kernel.config"),
            "-patch",
            Invocation.regression("not-built.patch"),
            "-workdir",
            folder.resolve("new"));

    assertThat(run.exitCode()).as(run.toString()).isEqualTo(3);
    assertThat(result().reason()).contains("CONFIG_DUMMY");
  }

  @Test
  void aBaseThatDoesNotBootIsAnErrorAndAPatchedOneWithAnotherConfigAccusesNobody()
      throws Exception {
    Path broken = config("new", "\"vm\": {\"cmdline\": \"rdinit=/absent\"}");
    Path sound = config("base", "\"vm\": {}");

    Invocation.of("-base", broken, "-new", sound, "-force")
        .assertError("the base kernel does not boot");
    Invocation.of("-base", sound, "-new", broken, "-force").assertError("its config differs");
  }

  @Test
  void disablingEveryCallIsAnError() throws Exception {
    Path config =
        config("new", "\"enable_syscalls\": [\"getpid\"], \"disable_syscalls\": [\"getpid\"]");
    Invocation.of("-base", config, "-new", config, "-force").assertError("disabled");
  }
}
