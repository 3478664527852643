package syzdiff.patchfocus.focus;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.focus.CoverageGap.Kind;
import syzdiff.prog.api.Internal;

/** Which of the changed lines and functions ran. */
public record PatchCoverage(List<FileCoverage> files, List<FunctionCoverage> functions) {
  /** A sentence names this many things, and counts the rest. */
  private static final int MAX_NAMED = 3;

  /** What is known about a changed line. */
  public enum State {
    REACHED,
    NOT_REACHED,
    NOT_INSTRUMENTED,
    NOT_BUILT,
    NOT_CODE
  }

  /**
   * One changed line, numbered as in the patched file.
   *
   * @param program the id of a program that reached it
   * @param option the Kconfig option that would build it, with its prefix, where one is known
   * @param note why it has this state, where the state alone does not say
   */
  public record LineCoverage(
      int line,
      String text,
      State state,
      @Nullable String program,
      @Nullable String option,
      @Nullable String note) {}

  /** The changed lines of one file. */
  public record FileCoverage(String path, List<LineCoverage> lines) {}

  /**
   * One changed function.
   *
   * @param instrumented false if KCOV cannot tell whether it was entered
   */
  public record FunctionCoverage(String name, boolean instrumented, boolean entered) {}

  public int reached() {
    return count(State.REACHED);
  }

  /** The changed lines that KCOV can see. */
  public int reachable() {
    return count(State.REACHED) + count(State.NOT_REACHED);
  }

  public int count(State state) {
    return (int) lines(state).count();
  }

  /** Why this coverage is not enough to call the patch clean; empty if it is enough. */
  public Optional<String> shortfall(double minCoverage) {
    return gaps(minCoverage).stream().findFirst().map(CoverageGap::detail);
  }

  /** Every reason why this coverage is not enough to call the patch clean. */
  @Internal
  public List<CoverageGap> gaps(double minCoverage) {
    List<CoverageGap> gaps = new ArrayList<>();
    if (count(State.NOT_BUILT) > 0) {
      gaps.add(
          new CoverageGap(
              Kind.NOT_BUILT, "changed code is not built: " + explain(State.NOT_BUILT)));
    }
    if (count(State.NOT_INSTRUMENTED) > 0) {
      gaps.add(notInstrumented(explain(State.NOT_INSTRUMENTED)));
    } else if (!functions.isEmpty()
        && functions.stream()
            .noneMatch(function -> function.instrumented() || function.entered())) {
      gaps.add(notInstrumented(some(functions.stream().map(FunctionCoverage::name).toList())));
    }
    List<String> missed =
        functions.stream()
            .filter(function -> function.instrumented() && !function.entered())
            .map(FunctionCoverage::name)
            .toList();
    if (!missed.isEmpty()) {
      gaps.add(new CoverageGap(Kind.NOT_ENTERED, "no program entered " + some(missed)));
    }
    if (reached() < minCoverage * reachable()) {
      gaps.add(
          new CoverageGap(
              Kind.TOO_FEW_LINES,
              String.format(
                  Locale.ROOT,
                  "only %d of %d reachable changed lines ran, and %.0f%% are required",
                  reached(),
                  reachable(),
                  minCoverage * 100)));
    }
    return List.copyOf(gaps);
  }

  private static CoverageGap notInstrumented(String what) {
    return new CoverageGap(Kind.NOT_INSTRUMENTED, "changed code is not instrumented: " + what);
  }

  private Stream<LineCoverage> lines(State state) {
    return files.stream().flatMap(file -> file.lines().stream()).filter(l -> l.state() == state);
  }

  private String explain(State state) {
    return some(
        files.stream()
            .flatMap(file ->
                file.lines().stream()
                    .filter(line -> line.state() == state)
                    .map(line ->
                        file.path() + (line.note() == null ? "" : " (" + line.note() + ")")))
            .distinct()
            .toList());
  }

  static String some(List<String> names) {
    String named = String.join(", ", names.subList(0, Math.min(names.size(), MAX_NAMED)));
    return names.size() > MAX_NAMED
        ? named + " and " + (names.size() - MAX_NAMED) + " more"
        : named;
  }
}
