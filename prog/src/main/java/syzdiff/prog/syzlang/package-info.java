/**
 * Compiles description files, written in syzlang, into a target. Start at {@link
 * syzdiff.prog.syzlang.Descriptions}: files go through the lexer and the parser into declarations,
 * which the compiler turns into types and calls.
 */
@NullMarked
package syzdiff.prog.syzlang;

import org.jspecify.annotations.NullMarked;
