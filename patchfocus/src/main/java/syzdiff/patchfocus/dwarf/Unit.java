package syzdiff.patchfocus.dwarf;

import java.util.List;

/**
 * One compiled source file.
 *
 * @param path relative to the source tree
 * @param directory where the compiler ran
 * @param infoOffset its place in .debug_info
 * @param lineOffset its place in .debug_line
 */
public record Unit(
    String path, List<Range> ranges, String directory, int infoOffset, int lineOffset) {}
