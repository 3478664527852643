package syzdiff.repro.check;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.crash.Report;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Recipe;

/**
 * Runs a reproducer on the kernel that it is not known to crash, over two boots, until that kernel
 * has survived often enough or crashes. One thread at a time uses it.
 */
public final class SurvivalCheck {
  /** Single passes share a state, each in a new process: a restore costs as much as ten of them. */
  private static final int RUNS_PER_STATE = 13;

  /** A busy host can lose a VM or stall it now and then. More often is the reproducer's doing. */
  private static final int MAX_MISHAPS = 2;

  private static final int MAX_SWITCHES = 2;

  private final Recipe recipe;
  private final Predicate<Report> expected;
  private final Set<Integer> boots = new HashSet<>();
  private int survivals;
  private int mishaps;
  private @Nullable Crash crash;

  /** {@code expected} picks out the reports of the bug that the reproducer is for. */
  public SurvivalCheck(Recipe recipe, Predicate<Report> expected) {
    this.recipe = recipe;
    this.expected = expected;
  }

  /** Goes on until there are {@code wanted} survivals in all, or a crash. */
  public void runUntil(Bench bench, int wanted) throws InterruptedException {
    if (boots.size() < 2) {
      runInThisBoot(bench, (wanted + 1) / 2);
      // Boots are numbered for each VM, and the bench may have changed VMs on the way.
      for (int i = 0; crash == null && boots.size() < 2 && i < MAX_SWITCHES; i++) {
        bench.switchBoot();
        runInThisBoot(bench, Math.max(wanted, survivals + 1));
      }
    }
    runInThisBoot(bench, wanted);
  }

  /** As {@link #runUntil}, with no reboot. */
  public void runInThisBoot(Bench bench, int wanted) throws InterruptedException {
    while (crash == null && survivals < wanted) {
      runInOneState(bench, recipe.repeats() ? 1 : Math.min(RUNS_PER_STATE, wanted - survivals));
    }
  }

  /** The runs count only once the wait after the last has passed: any of them may crash late. */
  private void runInOneState(Bench bench, int runs) throws InterruptedException {
    bench.restore();
    Optional<Crash> found = bench.crashOf(recipe.times(runs));
    if (found.isPresent() && isMishap(found.get().report()) && ++mishaps <= MAX_MISHAPS) {
      return;
    }
    boots.add(bench.boot());
    if (found.isPresent()) {
      crash = found.get();
    } else {
      survivals += runs;
    }
  }

  private boolean isMishap(Report report) {
    return (report.kind().isSynthetic() || report.kind().isHang()) && !expected.test(report);
  }

  /** The crash that ended the check, whatever its title. */
  public Optional<Crash> crash() {
    return Optional.ofNullable(crash);
  }

  public Tally tally() {
    int crashes = crash == null ? 0 : 1;
    return new Tally(crashes, survivals + crashes, boots.size());
  }
}
