package syzdiff.patchfocus.dwarf;

/** A line of a file, whose path is relative to the source tree. */
public record SourceLine(String path, int line) {}
