/**
 * Immutable programs, and the rules that keep them well formed. Start at {@link
 * syzdiff.prog.program.Program} and {@link syzdiff.prog.program.Arg}; {@link
 * syzdiff.prog.program.Site} walks and rewrites arguments.
 */
@NullMarked
package syzdiff.prog.program;

import org.jspecify.annotations.NullMarked;
