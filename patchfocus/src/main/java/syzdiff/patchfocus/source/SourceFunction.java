package syzdiff.patchfocus.source;

/**
 * A function's definition.
 *
 * @param first the first line of its signature
 * @param open the line of its opening brace
 * @param last the line of its closing brace
 */
public record SourceFunction(String name, int first, int open, int last) {}
