/**
 * Forces races: it stops a call in the changed code, and runs another on the same object in its
 * midst. A crash then gets its verdict as any other does. Start at {@link RaceChecker}.
 */
@NullMarked
package syzdiff.repro.race;

import org.jspecify.annotations.NullMarked;
