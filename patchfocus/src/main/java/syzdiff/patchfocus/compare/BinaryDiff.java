package syzdiff.patchfocus.compare;

import it.unimi.dsi.fastutil.ints.IntList;
import java.util.List;
import java.util.Map;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;

/**
 * How the patched build differs from base. Symbols are the patched build's.
 *
 * @param functions the new and changed ones, each with its differing blocks; at least the entry
 * @param variables the changed ones, each with the functions that it newly points to
 * @param renames from the patched name of a function to its name in base
 * @param otherwise whether functions or variables were added or removed, or unnamed code differs
 */
public record BinaryDiff(
    Map<Symbol, IntList> functions,
    Map<Symbol, List<Symbol>> variables,
    Map<String, String> renames,
    boolean otherwise) {

  public static BinaryDiff between(KernelBinary patched, KernelBinary base) {
    return BuildComparison.of(patched, base, LineEdits.UNKNOWN).patched();
  }

  /** A rename counts as a difference, since it changes the titles of crashes. */
  public boolean isEmpty() {
    return functions.isEmpty() && variables.isEmpty() && renames.isEmpty() && !otherwise;
  }

  public boolean changes(Symbol function) {
    return functions.containsKey(function) || renames.containsKey(function.sourceName());
  }
}
