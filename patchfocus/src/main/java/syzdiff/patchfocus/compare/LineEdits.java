package syzdiff.patchfocus.compare;

import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.function.Predicate;
import syzdiff.patchfocus.dwarf.SourceLine;
import syzdiff.prog.api.Internal;

/**
 * What a series does to the lines of the source, which tells a moved {@code __LINE__} from a
 * changed constant.
 *
 * @param isEdited whether the series gives a line of the patched source new code
 * @param harmlessShifts the distances by which lines move, if the series changes no code at all;
 *     otherwise empty
 */
@Internal
public record LineEdits(Predicate<SourceLine> isEdited, IntSet harmlessShifts) {
  public static final LineEdits UNKNOWN = new LineEdits(line -> false, IntSet.of());
}
