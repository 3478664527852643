package syzdiff.app.single;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import syzdiff.app.text.PlainText;
import syzdiff.executor.request.RunOptions;
import syzdiff.executor.rpc.BinaryRun;
import syzdiff.kernel.context.Machine;
import syzdiff.kernel.context.MachineReport;
import syzdiff.kernel.context.Trial;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;
import syzdiff.repro.lab.Recipe;

/**
 * Runs the user's executables, each from a clean state, and prints their output and exit status.
 *
 * @param limit after which one is killed
 */
@Internal
public record ExecutableRun(
    SingleKernel kernel, List<GuestBinary> binaries, Duration limit, PrintWriter out)
    implements SingleKernel.Job {
  public static final Duration DEFAULT_LIMIT = Duration.ofMinutes(1);

  @Override
  public boolean run(MachineReport report) throws InterruptedException {
    boolean passed = true;
    try (Machine machine = kernel.context().reserve()) {
      for (GuestBinary binary : binaries) {
        out.println(binary.name() + ":");
        machine.restore();
        passed &= run(machine, binary);
      }
    }
    return passed;
  }

  private boolean run(Machine machine, GuestBinary binary) throws InterruptedException {
    List<BinaryRun> exits = new ArrayList<>();
    Trial trial = machine.runBinary(binary.bytes(), limit, exits::add);
    exits.forEach(this::print);
    if (trial instanceof Trial.Survived) {
      trial = machine.run(List.of(), RunOptions.PLAIN, Duration.ZERO, Recipe.SHORT_LINGER);
    }
    return switch (trial) {
      case Trial.Survived survived -> {
        out.println("no crash");
        // A reproducer that loops for ever has done nothing wrong.
        yield exits.stream().allMatch(exit -> exit.timedOut() || exit.status() == 0);
      }
      case Trial.Crashed crashed -> {
        ProgramRun.printCrash(kernel, crashed, out);
        yield false;
      }
      case Trial.Failed failed -> throw new UserException(binary.name() + ": " + failed.reason());
    };
  }

  private void print(BinaryRun exit) {
    PlainText.block(exit.output()).lines().forEach(line -> out.println("  " + line));
    out.println(
        exit.timedOut()
            ? "stopped after " + limit.toSeconds() + " s; -time gives it longer"
            : "exit status " + exit.status());
  }
}
