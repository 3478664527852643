package syzdiff.repro.loop;

import java.util.List;
import org.jspecify.annotations.Nullable;
import syzdiff.kernel.context.Crash;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.Recipe;

/**
 * What an investigation came to.
 *
 * @param reproduced what the reproducer gave on the patched kernel, one crash for each title
 * @param onBase base's crash, if the outcome is that it has the bug
 * @param bystanders other crashes of base on the way, which count like those of fuzzing
 */
record Conclusion(
    Outcome outcome,
    @Nullable Recipe recipe,
    Tally patched,
    Tally base,
    int variants,
    List<Crash> reproduced,
    @Nullable Crash onBase,
    List<Crash> bystanders) {

  /** Base crashed when it was given a crash's own programs. */
  static Conclusion crashesBase(Recipe replay, Crash onBase) {
    Outcome outcome =
        Outcome.of(
            Outcome.Kind.BASE_CRASHED,
            replay.programs().size() == 1
                ? "the program that was running also crashed base"
                : "the programs that led to it also crashed base");
    return new Conclusion(
        outcome, replay, Tally.NONE, new Tally(1, 1, 1), 0, List.of(), onBase, List.of());
  }

  /** One with no reproducer. */
  static Conclusion of(Outcome outcome) {
    return new Conclusion(outcome, null, Tally.NONE, Tally.NONE, 0, List.of(), null, List.of());
  }
}
