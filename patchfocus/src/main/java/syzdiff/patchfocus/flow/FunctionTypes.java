package syzdiff.patchfocus.flow;

import java.util.IdentityHashMap;
import java.util.OptionalLong;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.DebugInfo;
import syzdiff.patchfocus.dwarf.Prototypes;
import syzdiff.patchfocus.dwarf.Unit;

/** The C type of any function, as a hash. Each unit is read on first use. */
final class FunctionTypes {
  private final DebugInfo debugInfo;
  private final IdentityHashMap<Unit, Prototypes> byUnit = new IdentityHashMap<>();

  FunctionTypes(DebugInfo debugInfo) {
    this.debugInfo = debugInfo;
  }

  /** Empty for assembly, and for a function that the compiler merged with an equal one. */
  OptionalLong of(Symbol function) {
    return debugInfo
        .unitAt(function.address())
        .map(unit -> byUnit.computeIfAbsent(unit, debugInfo::prototypes))
        .map(unit -> unit.ofFunction(function.sourceName()))
        .orElseGet(OptionalLong::empty);
  }
}
