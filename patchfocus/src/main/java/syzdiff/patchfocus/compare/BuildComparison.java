package syzdiff.patchfocus.compare;

import java.util.Map;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.prog.api.Internal;

/**
 * How two builds differ, seen from each.
 *
 * @param base has the functions of base that are changed or gone, and no variables
 * @param rewritten the functions whose instructions differ in more than the addresses that they
 *     use, from the patched symbol to that of base
 */
@Internal
public record BuildComparison(BinaryDiff patched, BinaryDiff base, Map<Symbol, Symbol> rewritten) {
  public static BuildComparison of(KernelBinary patched, KernelBinary base, LineEdits edits) {
    return new Differ(patched, base, edits).run();
  }
}
