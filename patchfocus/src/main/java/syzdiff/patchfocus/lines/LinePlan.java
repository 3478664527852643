package syzdiff.patchfocus.lines;

import it.unimi.dsi.fastutil.longs.LongSet;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.api.Internal;

/** What can be known about a changed line before anything runs. */
public sealed interface LinePlan {
  /**
   * Each of these points shows that the line ran.
   *
   * @param exact false if the line's code is only known to be among these, so that a hit proves
   *     nothing
   */
  record Watched(LongSet evidence, boolean exact) implements LinePlan {}

  /** The line has code, but the same as in base. The points serve if nothing else changed. */
  record Unchanged(LongSet evidence) implements LinePlan {}

  /**
   * The line defines something that other code uses, so it has no code of its own.
   *
   * @param macro whether it is part of a #define, whose text does run
   */
  record Definition(boolean macro) implements LinePlan {}

  /** The line is in code that runs only at boot, before KCOV can be used. */
  @Internal
  record Boot() implements LinePlan {}

  record NotInstrumented(String why) implements LinePlan {}

  record NotBuilt(@Nullable String option, String why) implements LinePlan {}

  record NotCode(@Nullable String why) implements LinePlan {}
}
