/**
 * Decides what counts as progress towards the aim, and which programs and calls to try next. Start
 * at {@link Steering}.
 */
@NullMarked
package syzdiff.fuzzer.steering;

import org.jspecify.annotations.NullMarked;
