package syzdiff.repro.lab;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.context.Machine;
import syzdiff.kernel.context.MachinePool;
import syzdiff.kernel.context.Trial;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Program;
import syzdiff.repro.finding.Exposure;
import syzdiff.repro.finding.Side;

/**
 * One thread's use of a kernel's VM. It reserves the VM when first needed, runs a trial again if
 * the VM fails under it, and lends the VM back to fuzzing during long work.
 */
public final class Bench implements AutoCloseable {
  /** A VM that fails this often in a row will not get better. */
  private static final int MAX_FAILURES_IN_A_ROW = 4;

  /** Longer than a typical verdict takes, so that one is not slowed down. */
  private static final Duration TURN = Duration.ofSeconds(75);

  private static final Duration FUZZING_TURN = Duration.ofSeconds(25);

  /** Says whether to go on. */
  public interface Control {
    Control NONE = new Control() {};
    Control HANG =
        new Control() {
          @Override
          public boolean expectsHang() {
            return true;
          }
        };

    /** The answer is no longer needed. */
    default boolean isCancelled() {
      return false;
    }

    /** The bug is a hang, so the kernel should report hangs early. */
    default boolean expectsHang() {
      return false;
    }

    /** Fuzzing has ended, so there is nobody to take turns with. */
    default boolean isHurried() {
      return false;
    }
  }

  private final Kernel kernel;
  private final String name;
  private final RunClock clock;
  private final Control control;
  private @Nullable Machine machine;
  private double reservedAt;
  private boolean clean = true;

  public Bench(Lab lab, Side side, Control control) {
    this(lab.kernel(side), side.label(), lab.clock(), control);
  }

  private Bench(Kernel kernel, String name, RunClock clock, Control control) {
    this.kernel = kernel;
    this.name = name;
    this.clock = clock;
    this.control = control;
  }

  /** For one who hands its crashes on as fuzzing would: their reports are not symbolised. */
  @Internal
  public static Bench unsymbolised(Lab lab, Side side, Control control) {
    Kernel own = lab.kernel(side);
    Kernel plain =
        new Kernel(
            own.machines(), own.executor(), report -> report, own.exposure(), own.sharesVm());
    return new Bench(plain, side.label(), lab.clock(), control);
  }

  /** For a kernel that nobody fuzzes. Its reports are not symbolised. */
  public static Bench alone(MachinePool pool) {
    ProgramExecutor noFuzzing = (program, options) -> Result.unanswered(Result.Outcome.LOST);
    Kernel kernel = new Kernel(pool, noFuzzing, report -> report, () -> Exposure.NONE, false);
    return new Bench(kernel, "reserved", () -> 0, Control.NONE);
  }

  /**
   * Runs one trial. It gives a symbolised crash or a survival, never {@link Trial.Failed}.
   *
   * @throws AbandonedException if cancelled, or if the VM keeps failing
   */
  public Trial run(Recipe recipe) throws InterruptedException {
    return attempt(
        vm -> vm.run(recipe.programs(), recipe.options(), recipe.repeatFor(), recipe.linger()));
  }

  /** The crash of one trial, if it crashed. */
  public Optional<Crash> crashOf(Recipe recipe) throws InterruptedException {
    return run(recipe) instanceof Trial.Crashed crashed
        ? Optional.of(crashed.crash())
        : Optional.empty();
  }

  /** As {@link #run}, for a static executable. */
  public Trial runBinary(byte[] binary, Duration limit) throws InterruptedException {
    return attempt(vm -> vm.runBinary(binary, limit));
  }

  /** As {@link Machine#runPastCrash}. */
  public List<Result> runPastCrash(List<Program> programs, RunOptions options)
      throws InterruptedException {
    restore();
    return machine().runPastCrash(programs, options);
  }

  private interface Experiment {
    Trial on(Machine machine) throws InterruptedException;
  }

  private Trial attempt(Experiment experiment) throws InterruptedException {
    String failure = "";
    for (int i = 0; i < MAX_FAILURES_IN_A_ROW; i++) {
      Trial trial = experiment.on(machine());
      clean = !(trial instanceof Trial.Survived);
      switch (trial) {
        case Trial.Crashed crashed -> {
          return new Trial.Crashed(kernel.symbolize(crashed.crash()), crashed.elapsed());
        }
        case Trial.Survived survived -> {
          if (survived.results().stream().allMatch(Result::answered)) {
            return survived;
          }
          failure = "a program got no answer";
          restore();
        }
        case Trial.Failed failed -> failure = failed.reason();
      }
    }
    throw new AbandonedException("the " + name + " VM kept failing (" + failure + ")");
  }

  /** Whether the next trial starts from the saved state. */
  public boolean isClean() {
    return clean;
  }

  /** Makes the next trial start from the saved state. */
  public void restore() throws InterruptedException {
    if (machine != null && !clean) {
      machine.restore();
    }
    clean = true;
  }

  public void reboot() throws InterruptedException {
    machine().reboot();
    clean = true;
  }

  /** Moves to another boot, which is quick after {@link #prepareSecondBoot}. */
  public void switchBoot() throws InterruptedException {
    machine().switchBoot();
    clean = true;
  }

  /** Leaves the saved state that all VMs share, so that it can serve as the other boot later. */
  public void prepareSecondBoot() throws InterruptedException {
    if (boot() == 0) {
      reboot();
    }
  }

  /** As {@link Machine#vmlinux}. */
  @Internal
  public Optional<Path> vmlinux() throws InterruptedException {
    return machine().vmlinux();
  }

  /** Identifies the boot that the last trial ran in. */
  public int boot() throws InterruptedException {
    return (machine == null ? machine() : machine).boot();
  }

  private Machine machine() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    if (control.isCancelled()) {
      throw new AbandonedException("it was cancelled");
    }
    // Only between states: giving the VM away would cut short the wait for a late crash.
    if (machine != null
        && clean
        && kernel.sharesVm()
        && !control.isHurried()
        && clock.seconds() - reservedAt > TURN.toSeconds()) {
      close();
      clock.sleep(FUZZING_TURN);
    }
    if (machine == null) {
      machine = kernel.machines().reserve();
      reservedAt = clock.seconds();
      if (control.expectsHang()) {
        machine.hurryHangs();
      }
    }
    return machine;
  }

  /** Gives the VM back to fuzzing. A later trial reserves one again. */
  @Override
  public void close() {
    if (machine != null) {
      machine.close();
      machine = null;
      clean = true;
    }
  }
}
