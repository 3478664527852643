package syzdiff.patchfocus.dwarf;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the functions that were inlined at some addresses of one unit. */
final class InlineChains {
  private static final int ABSTRACT_ORIGIN = 0x31;

  private final Sections sections;
  private final SourcePaths paths;
  private final Unit unit;

  InlineChains(Sections sections, SourcePaths paths, Unit unit) {
    this.sections = sections;
    this.paths = paths;
    this.unit = unit;
  }

  /** For each address in inlined code, the calls that lead there, innermost first. */
  Map<Long, List<InlinedCall>> at(List<Long> addresses) {
    LineProgram files = new LineProgram(sections, unit.lineOffset());
    UnitReader reader = new UnitReader(sections, unit.infoOffset());
    Map<Long, List<InlinedCall>> chains = new HashMap<>();
    // An entry comes before those that it holds.
    reader.forEach(
        Entry.TAG_INLINED_SUBROUTINE,
        call -> {
          List<Range> ranges = reader.ranges(call);
          for (long address : addresses) {
            if (ranges.stream().anyMatch(range -> range.contains(address))) {
              String file = files.filePath((int) call.value(Entry.CALL_FILE));
              SourceLine from =
                  new SourceLine(
                      paths.relative(unit.directory(), file), (int) call.value(Entry.CALL_LINE));
              chains
                  .computeIfAbsent(address, unused -> new ArrayList<>())
                  .addFirst(new InlinedCall(callee(reader, call), from));
            }
          }
        });
    return chains;
  }

  /** Only link-time optimisation inlines across units, and such a function goes unnamed. */
  private String callee(UnitReader reader, Entry call) {
    if (!call.has(ABSTRACT_ORIGIN) || call.form(ABSTRACT_ORIGIN) == Form.REF_ADDR) {
      return "??";
    }
    return reader.string(
        reader.entryAt(unit.infoOffset() + call.value(ABSTRACT_ORIGIN)), Entry.NAME);
  }
}
