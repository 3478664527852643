package syzdiff.patchfocus.focus;

import org.jspecify.annotations.Nullable;
import syzdiff.prog.api.Internal;

/**
 * A line that the series removes or changes, and whether it ran on base. The path and the number
 * are those of base.
 *
 * @param state for a required line, whether base took the branch of the check
 * @param program the id of a program that reached it
 * @param required whether the patch cannot be clean unless the line was reached
 * @param note why it has this state, or why a check is not required
 */
@Internal
public record RemovedLine(
    String path,
    int line,
    String text,
    PatchCoverage.State state,
    @Nullable String program,
    boolean required,
    @Nullable String note) {}
