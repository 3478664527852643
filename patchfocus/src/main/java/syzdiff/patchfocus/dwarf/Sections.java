package syzdiff.patchfocus.dwarf;

import java.nio.ByteBuffer;
import java.util.function.Function;

/** The debug sections. One that the file lacks is empty. */
record Sections(
    ByteBuffer info,
    ByteBuffer abbreviations,
    ByteBuffer lines,
    ByteBuffer strings,
    ByteBuffer lineStrings,
    ByteBuffer stringOffsets,
    ByteBuffer addresses,
    ByteBuffer ranges,
    ByteBuffer rangeLists) {

  static Sections of(Function<String, ByteBuffer> byName) {
    return new Sections(
        byName.apply(".debug_info"),
        byName.apply(".debug_abbrev"),
        byName.apply(".debug_line"),
        byName.apply(".debug_str"),
        byName.apply(".debug_line_str"),
        byName.apply(".debug_str_offsets"),
        byName.apply(".debug_addr"),
        byName.apply(".debug_ranges"),
        byName.apply(".debug_rnglists"));
  }
}
