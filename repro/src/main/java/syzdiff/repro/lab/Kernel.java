package syzdiff.repro.lab;

import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.MachinePool;
import syzdiff.kernel.crash.Report;
import syzdiff.repro.finding.Exposure;

/**
 * One of the two kernels, as experiments see it.
 *
 * @param executor runs a program on a VM that is fuzzing, ahead of the queue
 * @param symbolizer adds source positions, and on the patched kernel marks the patch's frames
 * @param exposure the fuzzing that it has had in this run
 * @param sharesVm reserving a machine stops all fuzzing, so experiments must take turns with it
 */
public record Kernel(
    MachinePool machines,
    ProgramExecutor executor,
    UnaryOperator<Report> symbolizer,
    Supplier<Exposure> exposure,
    boolean sharesVm) {

  /** The same crash with its report symbolised. */
  public Crash symbolize(Crash crash) {
    return new Crash(
        symbolizer.apply(crash.report()), crash.lastPrograms(), crash.log(), crash.time());
  }
}
