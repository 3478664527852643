package syzdiff.app.single;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.app.text.PlainText;
import syzdiff.executor.guest.Feature;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.Machine;
import syzdiff.kernel.context.MachineReport;
import syzdiff.kernel.context.Trial;
import syzdiff.prog.error.UserException;
import syzdiff.prog.text.CommentedProgram;
import syzdiff.prog.text.ProgramSyntaxException;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Requirements;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.EnabledCalls;
import syzdiff.prog.types.Syscall;

/** Runs test programs, whose comments say how each call must end. */
public final class TestRun implements SingleKernel.Job {
  /** A test passes or fails when so many runs agree, which is a majority of three. */
  private static final int AGREEING_RUNS = 2;

  /** Tests reach these features through plain files, so no call of theirs is disabled. */
  private static final Map<String, Feature> PATHS =
      Map.of("./cgroup", Feature.CGROUPS, "binfmt", Feature.BINFMT_MISC);

  /** The machine check cannot tell, as some families exist in one network namespace only. */
  private static final Pattern MISSING_FAMILY =
      Pattern.compile(".* syz_genetlink_get_family_id\\$(\\w+): expected success, got ENOENT");

  private final SingleKernel kernel;
  private final List<ProgramFile> tests;
  private final Set<String> properties;
  private final PrintWriter out;

  private enum Status {
    PASS,
    FAIL,
    SKIP
  }

  private record Outcome(Status status, String detail) {}

  /**
   * @param chosen the tests to run; if none, those of the config's syzkaller checkout
   */
  public TestRun(SingleKernel kernel, List<ProgramFile> chosen, PrintWriter out) {
    this.kernel = kernel;
    this.tests = chosen.isEmpty() ? testsOf(kernel.config()) : chosen;
    this.out = out;
    String sandbox = kernel.config().environment().sandbox().name().toLowerCase(Locale.ROOT);
    properties =
        new HashSet<>(
            List.of("arch=amd64", "sandbox=" + sandbox, "executor", "threaded", "norepeat"));
    if (!chosen.isEmpty()) {
      properties.add("manual");
    }
  }

  @Override
  public boolean run(MachineReport report) throws InterruptedException {
    List<Status> statuses = new ArrayList<>();
    EnabledCalls possible = EnabledCalls.resolve(kernel.target(), report.unsupportedCalls());
    try (Machine machine = kernel.context().reserve()) {
      for (ProgramFile test : tests) {
        Outcome outcome = run(test, report, possible, machine);
        statuses.add(outcome.status());
        out.printf("%s %s%s%n", outcome.status(), test.name(), PlainText.line(outcome.detail()));
      }
    }
    out.printf(
        "%d passed, %d failed, %d skipped%n",
        Collections.frequency(statuses, Status.PASS),
        Collections.frequency(statuses, Status.FAIL),
        Collections.frequency(statuses, Status.SKIP));
    return !statuses.contains(Status.FAIL);
  }

  private Outcome run(
      ProgramFile file, MachineReport report, EnabledCalls possible, Machine machine)
      throws InterruptedException {
    Optional<String> unmet = Requirements.of(file.text()).unmet(properties);
    if (unmet.isPresent()) {
      return new Outcome(Status.SKIP, ": requires " + unmet.get());
    }
    CommentedProgram test;
    try {
      test = ProgramText.parseWithComments(kernel.target(), file.text(), Strictness.STRICT);
    } catch (ProgramSyntaxException e) {
      return new Outcome(Status.FAIL, ": " + e.getMessage());
    }
    for (Syscall call : test.program().syscalls()) {
      if (possible.disabled().containsKey(call)) {
        return new Outcome(Status.SKIP, ": " + call.name() + ": " + possible.disabled().get(call));
      }
    }
    for (Map.Entry<String, Feature> path : PATHS.entrySet()) {
      String lack = report.missingFeatures().get(path.getValue());
      if (lack != null && file.text().contains(path.getKey())) {
        return new Outcome(Status.SKIP, ": " + lack);
      }
    }
    int passes = 0;
    List<String> failures = new ArrayList<>();
    while (passes < AGREEING_RUNS && failures.size() < AGREEING_RUNS) {
      Optional<String> failure = attempt(test, machine);
      failure.ifPresent(failures::add);
      passes += failure.isEmpty() ? 1 : 0;
    }
    if (passes == AGREEING_RUNS) {
      return new Outcome(Status.PASS, "");
    }
    Matcher family = MISSING_FAMILY.matcher(failures.getLast());
    return family.matches()
        ? new Outcome(Status.SKIP, ": the kernel has no netlink family " + family.group(1))
        : new Outcome(Status.FAIL, ": " + failures.getLast());
  }

  private static Optional<String> attempt(CommentedProgram test, Machine machine)
      throws InterruptedException {
    machine.restore();
    RunOptions options = RunOptions.PLAIN.withFresh(true);
    return switch (machine.run(List.of(test.program()), options, Duration.ZERO, Duration.ZERO)) {
      case Trial.Survived survived -> Expectation.mismatch(test, survived.results().getFirst());
      case Trial.Crashed crashed -> Optional.of(crashed.crash().report().title());
      case Trial.Failed failed -> Optional.of(failed.reason());
    };
  }

  private static List<ProgramFile> testsOf(KernelConfig config) {
    Path checkout = config.descriptions().syzkaller();
    if (checkout == null) {
      throw new UserException(
          "run-tests needs test programs: name some, or set the config's syzkaller key.");
    }
    Path folder = checkout.resolve("sys/linux/test");
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(Files::isRegularFile)
          .sorted()
          .map(file -> new ProgramFile("" + file.getFileName(), ProgramFile.read(file).text()))
          .toList();
    } catch (IOException e) {
      throw new UserException("cannot list the test programs in " + folder + ": " + e, e);
    }
  }
}
