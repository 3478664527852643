package syzdiff.patchfocus.dwarf;

/**
 * Code that a source line produced, itself or by calling a function that was inlined.
 *
 * @param end equals {@code start} where a statement begins but has no instruction of its own
 * @param statement whether a statement of the line begins here. The compiler moves instructions
 *     across branches, but leaves these marks where the source has them.
 */
public record Span(int line, long start, long end, boolean statement) {}
