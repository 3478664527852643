package syzdiff.repro.search;

import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Program;
import syzdiff.repro.lab.Faults;
import syzdiff.repro.lab.Journal;
import syzdiff.repro.lab.Recipe;

/** Looks for a recipe that brings a crash back, trying the cheap and likely ones first. */
public final class Search {
  /** Later attempts wait and repeat longer, up to this many times as long. */
  private static final int MAX_STRETCH = 8;

  /** A crash that comes a moment late is blamed on one of the next few programs. */
  private static final int RECENT_PROGRAMS = 6;

  /** The last program alone, without and with a wait, goes before any forced schedule. */
  private static final int PLAIN_TRIES = 2;

  private static final int MAX_OTHER_CULPRITS = 6;

  /** The fault numbers tried, to either side of the one that fuzzing used. */
  private static final int FAULT_SPREAD = 8;

  /** The kernel reports a hung task after 120 s by default, and looks only that often. */
  private static final Duration HUNG_TASK_WAIT = Duration.ofSeconds(250);

  /** Enough for a kernel that was told to hurry; see {@code Machine.hurryHangs}. */
  public static final Duration HURRIED_WAIT = Duration.ofSeconds(9);

  /** RCU reports a stall after 21 s by default; syzkaller's configs say 100 s. */
  public static final Duration STALL_WAIT = Duration.ofSeconds(110);

  private Search() {}

  /**
   * Tries each recipe in turn from the saved state.
   *
   * @param attempt how many searches for this crash have failed
   * @param recurred it has been seen more than once, so a hang is worth the long wait
   */
  public static Optional<Recipe> find(
      Probe probe, Crash crash, int attempt, boolean recurred, Journal journal)
      throws InterruptedException {
    return find(probe, crash, attempt, recurred, journal, Set.of(), List::of);
  }

  /**
   * The same, knowing where a race is likeliest to be.
   *
   * @param otherCulprits the last programs of the bug's other crashes so far. This crash may have
   *     come by chance, and a later one from a program that always crashes.
   */
  @Internal
  public static Optional<Recipe> find(
      Probe probe,
      Crash crash,
      int attempt,
      boolean recurred,
      Journal journal,
      Set<String> changedFunctions,
      Supplier<List<Program>> otherCulprits)
      throws InterruptedException {
    Set<Program> others = new HashSet<>();
    int tried = 0;
    for (Recipe recipe : ladder(crash, attempt, recurred)) {
      if (tried >= PLAIN_TRIES) {
        Optional<Recipe> other = firstThatCrashes(probe, otherCulprits.get(), others, journal);
        if (other.isPresent()) {
          return other;
        }
      }
      if (tried++ == PLAIN_TRIES) {
        Optional<Recipe> forced =
            new ScheduleSearch(probe, crash, changedFunctions).find(crash.lastPrograms().getLast());
        if (forced.isPresent()) {
          journal.note("crashed under a forced schedule: " + forced.get());
          return forced;
        }
      }
      if (crashes(probe, recipe, journal)) {
        return Optional.of(recipe);
      }
    }
    return Optional.empty();
  }

  /** Runs each program alone, unless it is among those {@code tried}, to which it is added. */
  private static Optional<Recipe> firstThatCrashes(
      Probe probe, List<Program> programs, Set<Program> tried, Journal journal)
      throws InterruptedException {
    for (Program program : programs) {
      Recipe alone = Recipe.once(program).patient();
      if (tried.size() < MAX_OTHER_CULPRITS
          && tried.add(program)
          && crashes(probe, alone, journal)) {
        return Optional.of(alone);
      }
    }
    return Optional.empty();
  }

  private static boolean crashes(Probe probe, Recipe recipe, Journal journal)
      throws InterruptedException {
    boolean crashed = probe.crashesFromSavedState(recipe);
    journal.note((crashed ? "crashed: " : "no crash: ") + recipe);
    return crashed;
  }

  private static Set<Recipe> ladder(Crash crash, int attempt, boolean recurred) {
    Set<Recipe> ladder = new LinkedHashSet<>();
    if (crash.lastPrograms().isEmpty()) {
      return ladder;
    }
    Duration unit = Duration.ofSeconds(Math.min(1L << attempt, MAX_STRETCH));
    Program last = crash.lastPrograms().getLast();
    Recipe alone = Recipe.once(last);
    Recipe log = alone.withPrograms(crash.lastPrograms());
    ladder.add(alone);
    ladder.add(alone.patient());
    ladder.add(alone.withPrograms(last(crash.lastPrograms(), RECENT_PROGRAMS)).patient());
    if (!Faults.callsOf(last).isEmpty()) {
      ladder.add(alone.withPrograms(nearbyFaults(last)).patient());
    }
    ladder.add(log.patient());
    ladder.add(alone.withRepeat(unit).patient());
    // Reused processes and KCOV change both timing and allocations.
    ladder.add(log.withOptions(RunOptions.FUZZ).patient());
    ladder.add(log.withLinger(unit.multipliedBy(2)));
    ladder.add(log.withOptions(RunOptions.FUZZ).withRepeat(unit.multipliedBy(3)).withLinger(unit));
    CrashKind kind = crash.report().kind();
    if (kind.isHang()) {
      // The task that hangs may be a kernel thread, which holds no program up.
      ladder.add(log.withLinger(HURRIED_WAIT));
    }
    if (kind.isHang() && recurred) {
      ladder.add(log.withLinger(kind == CrashKind.HUNG_TASK ? HUNG_TASK_WAIT : STALL_WAIT));
    }
    return ladder;
  }

  private static List<Program> last(List<Program> programs, int count) {
    return programs.subList(Math.max(0, programs.size() - count), programs.size());
  }

  private static List<Program> nearbyFaults(Program program) {
    int call = Faults.callsOf(program).getLast();
    int number = Faults.number(program, call);
    return IntStream.rangeClosed(Math.max(1, number - FAULT_SPREAD), number + FAULT_SPREAD)
        .mapToObj(other -> Faults.withNumber(program, call, other))
        .toList();
  }
}
