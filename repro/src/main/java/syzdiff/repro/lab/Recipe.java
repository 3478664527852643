package syzdiff.repro.lab;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import syzdiff.executor.guest.Environment;
import syzdiff.executor.request.ReproOptions;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ExecutionLog;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;
import syzdiff.repro.finding.Reproducer;

/**
 * Programs, and how to run them for one trial.
 *
 * @param repeatFor how long to go on starting them again; zero means once
 * @param linger how long to wait afterwards for a crash that comes late
 */
public record Recipe(
    List<Program> programs, RunOptions options, Duration repeatFor, Duration linger) {
  /** A process of its own and no KCOV: the closest to a standalone reproducer. */
  public static final RunOptions CLEAN = RunOptions.PLAIN.withFresh(true);

  /** Enough for deferred work and an RCU grace period, after which many frees happen. */
  public static final Duration SHORT_LINGER = Duration.ofMillis(300);

  public Recipe {
    programs = List.copyOf(programs);
  }

  public static Recipe once(Program program) {
    return new Recipe(List.of(program), CLEAN, Duration.ZERO, Duration.ZERO);
  }

  /** The opposite of {@link #describe}, but for the durations, which get usual values. */
  public static Recipe of(Target target, Reproducer reproducer) {
    List<Program> programs =
        ExecutionLog.parse(target, reproducer.program()).stream()
            .map(ExecutionLog.Entry::program)
            .toList();
    if (programs.isEmpty()) {
      programs = List.of(ProgramText.parse(target, reproducer.program(), Strictness.LENIENT));
    }
    Optional<ReproOptions> header = ReproOptions.parseHeader(reproducer.options());
    return new Recipe(
        programs,
        CLEAN.withThreaded(header.map(ReproOptions::threaded).orElse(true)),
        header.filter(ReproOptions::repeat).isPresent() ? Duration.ofSeconds(1) : Duration.ZERO,
        SHORT_LINGER);
  }

  /** The same programs so many times over, in one trial. */
  public Recipe times(int count) {
    return withPrograms(
        Collections.nCopies(count, programs).stream().flatMap(List::stream).toList());
  }

  public Recipe withPrograms(List<Program> value) {
    return new Recipe(value, options, repeatFor, linger);
  }

  public Recipe withProgram(int index, Program program) {
    List<Program> changed = new ArrayList<>(programs);
    changed.set(index, program);
    return withPrograms(changed);
  }

  public Recipe withOptions(RunOptions value) {
    return new Recipe(programs, value, repeatFor, linger);
  }

  public Recipe withRepeat(Duration value) {
    return new Recipe(programs, options, value, linger);
  }

  public Recipe withLinger(Duration value) {
    return new Recipe(programs, options, repeatFor, value);
  }

  /** The same, waiting at least {@link #SHORT_LINGER}, so that a survival means something. */
  public Recipe patient() {
    return linger.compareTo(SHORT_LINGER) < 0 ? withLinger(SHORT_LINGER) : this;
  }

  public boolean repeats() {
    return repeatFor.isPositive();
  }

  public int calls() {
    return programs.stream().mapToInt(Program::size).sum();
  }

  public ReproOptions reproOptions(Environment environment) {
    return new ReproOptions(options.threaded(), repeats(), environment.sandbox());
  }

  /** The recipe as a finding shows it. */
  public Reproducer describe(Environment environment) {
    return new Reproducer(
        text(), reproOptions(environment).header(), calls(), Reproducer.Standalone.NONE);
  }

  /** One program in its text form; several as an execution log. */
  private String text() {
    if (programs.size() == 1) {
      return ProgramText.format(programs.getFirst());
    }
    return programs.stream()
        .map(program -> "executing program 0:\n" + ProgramText.format(program))
        .collect(Collectors.joining("\n"));
  }

  @Override
  public String toString() {
    return "%d calls in %d programs (%s%s, repeated for %d ms, waiting %d ms)"
        .formatted(
            calls(),
            programs.size(),
            options.threaded() ? "threaded" : "one thread",
            options.fresh() ? "" : ", reused process",
            repeatFor.toMillis(),
            linger.toMillis());
  }
}
