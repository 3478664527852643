package syzdiff.patchfocus.series;

/**
 * A line of the final patched file that the series added, or that borders a deletion.
 *
 * @param text empty for the neighbour of a deletion that came without context
 * @param added false for the neighbour of a deletion
 */
public record ChangedLine(int line, String text, boolean added) {}
