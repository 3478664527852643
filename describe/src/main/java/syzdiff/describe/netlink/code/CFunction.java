package syzdiff.describe.netlink.code;

import java.util.List;
import java.util.Map;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.patchfocus.dwarf.UnitTypes;
import syzdiff.prog.api.Internal;

/**
 * A function, or a macro as a function that returns its expansion.
 *
 * @param unit the unit that it is compiled in, which gives its names their meanings
 * @param types of its parameters and local variables
 */
@Internal
public record CFunction(
    String name,
    UnitTypes unit,
    List<String> parameters,
    Map<String, CType> types,
    List<CStmt> body) {}
