package syzdiff.patchfocus.source;

import syzdiff.prog.api.Internal;

/**
 * A type or a variable that is defined with braces, outside any function.
 *
 * @param head its text up to the opening brace
 * @param last the line of its closing brace
 */
@Internal
public record BracedDefinition(String head, int first, int last) {}
