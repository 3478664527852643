package syzdiff.repro.fake;

import com.google.common.collect.Iterators;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.context.Machine;
import syzdiff.kernel.context.MachinePool;
import syzdiff.kernel.context.Trial;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;
import syzdiff.repro.finding.Exposure;
import syzdiff.repro.lab.Kernel;

/** A kernel with one VM, whose bugs and answers a test writes as functions. */
public final class FakeKernel implements MachinePool, ProgramExecutor {
  /**
   * A program that is being run.
   *
   * @param earlier the names of the calls since the state was last restored, before this program
   * @param reserved false on the VM that fuzzes
   */
  public record Run(
      Program program, List<String> earlier, RunOptions options, int boot, boolean reserved) {
    /** Whether the program makes these calls in this order, with any others in between. */
    public boolean has(String... names) {
      Iterator<String> calls = program.syscalls().stream().map(Syscall::name).iterator();
      return Stream.of(names).allMatch(name -> Iterators.contains(calls, name));
    }
  }

  public volatile Function<Run, Report> bug = run -> null;
  public volatile BiFunction<Run, Integer, CallResult> answer = (run, call) -> returns(0);

  /** Says whether the VM breaks under the next trial. */
  public volatile BooleanSupplier breaks = () -> false;

  /** A report waits for a trial that lingers, or for the next one. */
  public volatile boolean late;

  /** It has no VM to spare, so a reservation stops its fuzzing. */
  public volatile boolean sharesVm;

  /** Runs during each new boot. */
  public volatile Runnable booting = () -> {};

  /** Says how a run on the VM that fuzzes ends. */
  public volatile Supplier<Result.Outcome> fuzzingOutcome = () -> Result.Outcome.COMPLETED;

  public final AtomicInteger crashes = new AtomicInteger();
  public final AtomicInteger trials = new AtomicInteger();
  private final AtomicInteger boot = new AtomicInteger();
  private final Semaphore vm = new Semaphore(1);

  public static CallResult returns(long value) {
    return CallResult.plain(CallResult.State.FINISHED, 0, value);
  }

  public static CallResult fails(int errno) {
    return CallResult.plain(CallResult.State.FINISHED, errno, -1);
  }

  public void crashOn(Report report, String... calls) {
    bug = run -> run.has(calls) ? report : null;
  }

  public int boots() {
    return boot.get();
  }

  public boolean isFree() {
    return vm.availablePermits() == 1;
  }

  Kernel kernel() {
    return new Kernel(this, this, report -> report, () -> new Exposure(1000, 10), sharesVm);
  }

  @Override
  public Result run(Program program, RunOptions options) {
    Result.Outcome outcome = fuzzingOutcome.get();
    return outcome == Result.Outcome.COMPLETED
        ? result(new Run(program, List.of(), options, boot.get(), false))
        : Result.unanswered(outcome);
  }

  private Result result(Run run) {
    List<CallResult> calls =
        IntStream.range(0, run.program().size()).mapToObj(call -> answer.apply(run, call)).toList();
    return new Result(Result.Outcome.COMPLETED, calls, CallResult.NOT_RUN, Duration.ZERO);
  }

  @Override
  public Machine reserve() throws InterruptedException {
    vm.acquire();
    return new FakeMachine();
  }

  private final class FakeMachine implements Machine {
    private final List<String> history = new ArrayList<>();
    private Report pending;

    @Override
    public Trial run(
        List<Program> programs, RunOptions options, Duration repeatFor, Duration linger) {
      trials.incrementAndGet();
      if (breaks.getAsBoolean()) {
        restore();
        return new Trial.Failed("QEMU was killed");
      }
      Report report = pending;
      List<Result> results = new ArrayList<>();
      for (int i = 0; report == null && i < programs.size(); i++) {
        Run run = new Run(programs.get(i), List.copyOf(history), options, boot.get(), true);
        report = bug.apply(run);
        results.add(result(run));
        run.program().syscalls().forEach(call -> history.add(call.name()));
      }
      if (report != null && late && pending == null && linger.isZero()) {
        pending = report;
      } else if (report != null) {
        return crash(report, programs);
      }
      return new Trial.Survived(results, 1, Duration.ZERO);
    }

    private Trial crash(Report report, List<Program> programs) {
      crashes.incrementAndGet();
      restore();
      return new Trial.Crashed(Fakes.crash(report, programs), Duration.ZERO);
    }

    @Override
    public Trial runBinary(byte[] binary, Duration limit) {
      return new Trial.Survived(List.of(), 1, Duration.ZERO);
    }

    @Override
    public void restore() {
      history.clear();
      pending = null;
    }

    @Override
    public void reboot() {
      restore();
      booting.run();
      boot.incrementAndGet();
    }

    @Override
    public int boot() {
      return boot.get();
    }

    @Override
    public void close() {
      vm.release();
    }
  }
}
