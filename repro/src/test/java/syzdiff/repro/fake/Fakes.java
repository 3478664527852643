package syzdiff.repro.fake;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import syzdiff.executor.guest.Environment;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.crash.Frame;
import syzdiff.kernel.crash.Report;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ExecutionLog;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.PatchFacts;
import syzdiff.repro.lab.RunClock;

/** Two fake kernels and a ledger. Time stands still, so no rest or retry ever comes due. */
public final class Fakes {
  public static final Target TARGET = Descriptions.bundled();

  public final FakeKernel patched = new FakeKernel();
  public final FakeKernel base = new FakeKernel();
  public final MemoryStore store = new MemoryStore();
  public Findings findings = new Findings(store);
  public PatchFacts patch = new PatchFacts(Set.of("changed"), Map.of(), (program, result) -> false);
  public BiFunction<Dice, Program, Program> mutation = (dice, program) -> program;
  public RunClock clock = () -> 0;

  public Lab lab() {
    return new Lab(
        patched.kernel(),
        base.kernel(),
        TARGET,
        Environment.DEFAULT,
        patch,
        mutation,
        Dice.seeded(1),
        clock,
        findings);
  }

  /** A program of the named calls, with default arguments. A name may be a whole line. */
  public static Program program(String... calls) {
    String text =
        Stream.of(calls).map(c -> c.contains("(") ? c : c + "()").collect(Collectors.joining("\n"));
    return ProgramText.parse(TARGET, text, Strictness.LENIENT);
  }

  /** The same, with seven unrelated calls before each of them and after the last. */
  public static Program padded(String... calls) {
    List<String> padding = Collections.nCopies(7, "getpid");
    List<String> all = new ArrayList<>(padding);
    for (String call : calls) {
      all.add(call);
      all.addAll(padding);
    }
    return program(all.toArray(String[]::new));
  }

  public static Report warning(String... stack) {
    List<Frame> frames = Stream.of(stack).map(function -> Frame.of(function, 1)).toList();
    String title = "WARNING in " + stack[0];
    return new Report(title, List.of(), CrashKind.WARNING, false, frames, title + "\n");
  }

  public static Crash crash(Report report, Program... programs) {
    return crash(report, List.of(programs));
  }

  static Crash crash(Report report, List<Program> programs) {
    String log =
        ExecutionLog.format(
            programs.stream().map(p -> new ExecutionLog.Entry(Duration.ZERO, 0, 0, p)).toList());
    return new Crash(report, programs, log, Instant.ofEpochSecond(1_700_000_000));
  }

  /** Waits until the condition holds. The test's own time limit is the deadline. */
  public static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(5));
      if (Thread.currentThread().isInterrupted()) {
        throw new AssertionError("the condition never held");
      }
    }
  }

  public Finding only() {
    return Iterables.getOnlyElement(findings.all());
  }

  public Finding finding(Report report) {
    return findings.find(Finding.idOf(report.title())).orElseThrow();
  }
}
