/** Shrinks a program while some property holds. See {@link syzdiff.prog.minimization.Minimizer}. */
@NullMarked
package syzdiff.prog.minimization;

import org.jspecify.annotations.NullMarked;
