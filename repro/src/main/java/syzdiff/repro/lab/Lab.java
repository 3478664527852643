package syzdiff.repro.lab;

import java.util.function.BiFunction;
import syzdiff.executor.guest.Environment;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Target;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Side;

/**
 * Everything that the repro loop and the behaviour checker work with.
 *
 * @param mutation makes a close variant of a program
 * @param dice only forked, while the loop is being made
 */
public record Lab(
    Kernel patched,
    Kernel base,
    Target target,
    Environment environment,
    PatchFacts patch,
    BiFunction<Dice, Program, Program> mutation,
    Dice dice,
    RunClock clock,
    Findings findings) {

  public Kernel kernel(Side side) {
    return side == Side.PATCHED ? patched : base;
  }
}
