/** Seeded randomness, passed as an argument so that every run can be replayed. */
@NullMarked
package syzdiff.prog.random;

import org.jspecify.annotations.NullMarked;
