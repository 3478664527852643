package syzdiff.repro.search;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import syzdiff.kernel.context.Crash;
import syzdiff.kernel.crash.Report;
import syzdiff.repro.lab.Bench;
import syzdiff.repro.lab.Recipe;

/** Asks the patched kernel whether a recipe still shows the bug, and remembers how it did. */
public final class Probe {
  private final Bench bench;
  private final Predicate<Report> wanted;
  private final Map<String, Crash> crashes = new LinkedHashMap<>();
  private @Nullable Recipe lastFromSavedState;
  private int hits;

  /** A crash that is not {@code wanted} counts as none: it is some other bug in the way. */
  public Probe(Bench bench, Predicate<Report> wanted) {
    this.bench = bench;
    this.wanted = wanted;
  }

  Bench bench() {
    return bench;
  }

  /** Runs on top of whatever earlier trials left behind, which is fast but can mislead. */
  boolean crashes(Recipe recipe) throws InterruptedException {
    boolean clean = bench.isClean();
    Optional<Crash> crash = bench.crashOf(recipe).filter(found -> wanted.test(found.report()));
    if (crash.isEmpty()) {
      return false;
    }
    hits++;
    crashes.putIfAbsent(crash.get().report().title(), crash.get());
    if (clean) {
      lastFromSavedState = recipe.patient();
    }
    return true;
  }

  boolean crashesFromSavedState(Recipe recipe) throws InterruptedException {
    bench.restore();
    return crashes(recipe);
  }

  /** Whether the recipe is known, or now shown, to crash with no help from earlier trials. */
  boolean confirms(Recipe recipe) throws InterruptedException {
    return recipe.patient().equals(lastFromSavedState) || crashesFromSavedState(recipe.patient());
  }

  /** How many trials have crashed. Each costs as much as dozens that do not. */
  int hits() {
    return hits;
  }

  /** One crash for each title seen, in the order that they came. */
  public List<Crash> seen() {
    return List.copyOf(crashes.values());
  }
}
