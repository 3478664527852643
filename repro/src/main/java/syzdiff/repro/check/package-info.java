/**
 * The statistics behind an accusation: how reliable a reproducer is on the patched kernel, and
 * whether base survives it. Start at {@link Certainty}.
 */
@NullMarked
package syzdiff.repro.check;

import org.jspecify.annotations.NullMarked;
