/**
 * Makes calls whose arguments are mostly valid, since a guest runs few programs a second. Start at
 * {@link syzdiff.prog.generation.Generator}; {@link syzdiff.prog.generation.Draft} is a program
 * being edited, and {@link syzdiff.prog.generation.ArgMaker} makes the values.
 */
@NullMarked
package syzdiff.prog.generation;

import org.jspecify.annotations.NullMarked;
