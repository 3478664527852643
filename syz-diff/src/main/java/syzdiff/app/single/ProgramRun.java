package syzdiff.app.single;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import syzdiff.app.text.PlainText;
import syzdiff.executor.guest.Feature;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.ReproOptions;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.context.Machine;
import syzdiff.kernel.context.MachineReport;
import syzdiff.kernel.context.Trial;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Program;

/** Runs the programs of some files, each file from a clean state, and prints what each call did. */
public final class ProgramRun implements SingleKernel.Job {
  /** Enough for a bug that waits for an RCU grace period or a work item. */
  private static final Duration LINGER = Duration.ofMillis(300);

  private final SingleKernel kernel;
  private final List<Parsed> files;
  private final Duration repeatFor;
  private final PrintWriter out;

  private record Parsed(String name, List<Program> programs, boolean threaded) {}

  /**
   * Parses the files at once, so that a mistake does not wait for a boot.
   *
   * @param repeatFor how long to repeat each file; zero means once
   */
  public ProgramRun(
      SingleKernel kernel, List<ProgramFile> files, Duration repeatFor, PrintWriter out) {
    this.kernel = kernel;
    this.repeatFor = repeatFor;
    this.out = out;
    this.files =
        files.stream()
            .map(file ->
                new Parsed(
                    file.name(),
                    file.programs(kernel.target()),
                    ReproOptions.parseHeader(file.text()).map(ReproOptions::threaded).orElse(true)))
            .toList();
  }

  @Override
  public boolean run(MachineReport report) throws InterruptedException {
    Collect collect =
        report.features().contains(Feature.COVERAGE) ? Collect.COVERAGE : Collect.NOTHING;
    boolean survived = true;
    try (Machine machine = kernel.context().reserve()) {
      for (Parsed file : files) {
        out.println(file.name() + ":");
        machine.restore();
        RunOptions options = new RunOptions(collect, file.threaded(), true);
        survived &= print(file, machine.run(file.programs(), options, repeatFor, LINGER));
      }
    }
    return survived;
  }

  private boolean print(Parsed file, Trial trial) {
    switch (trial) {
      case Trial.Survived survived -> {
        for (int i = 0; i < survived.results().size(); i++) {
          print(file.programs().get(i), survived.results().get(i));
        }
        out.printf("no crash in %d run(s)%n", survived.rounds());
        return true;
      }
      case Trial.Crashed crashed -> {
        printCrash(kernel, crashed, out);
        return false;
      }
      case Trial.Failed failed -> throw new UserException(file.name() + ": " + failed.reason());
    }
  }

  private void print(Program program, Result result) {
    for (int i = 0; i < program.size(); i++) {
      CallResult call = result.calls().get(i);
      out.printf(
          "  %2d %s: %s%s%s%n",
          i,
          program.call(i).syscall().name(),
          call.succeeded() ? "= " + call.value() : Expectation.describe(call),
          (call.blocked() ? ", blocked" : "") + (call.faultInjected() ? ", fault injected" : ""),
          call.coverage().length == 0 ? "" : " (" + call.coverage().length + " coverage points)");
    }
  }

  static void printCrash(SingleKernel kernel, Trial.Crashed crashed, PrintWriter out) {
    Report report = kernel.symbolize(crashed.crash().report());
    out.println(PlainText.block(report.text()));
    out.println("crash: " + PlainText.line(report.title()));
  }
}
