package syzdiff.patchfocus.dwarf;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.prog.api.Internal;

/** A binary's C types. A unit is decoded on first use, and then kept. Not thread-safe. */
@Internal
public final class DebugTypes {
  private final DebugInfo info;
  private final Map<String, Unit> byPath = new HashMap<>();
  private final Map<Unit, UnitTypes> decoded = new HashMap<>();
  private final List<Unit> units;

  public DebugTypes(DebugInfo info) {
    this.info = info;
    units = info.units();
    units.forEach(unit -> byPath.putIfAbsent(unit.path(), unit));
  }

  public UnitTypes of(Unit unit) {
    return decoded.computeIfAbsent(unit, info::types);
  }

  /** The unit of a source file, whose path is relative to the tree. */
  public Optional<UnitTypes> ofFile(String path) {
    return Optional.ofNullable(byPath.get(path)).map(this::of);
  }

  /** The unit that holds the code at an address. */
  public Optional<UnitTypes> ofCode(long address) {
    return info.unitAt(address).map(this::of);
  }

  /** The units whose source has this base name, as a static symbol gives it. */
  public List<Unit> unitsNamed(String baseName) {
    return units.stream().filter(unit -> ("/" + unit.path()).endsWith("/" + baseName)).toList();
  }
}
