/**
 * Finds programs that get different answers from the two kernels, and weeds out the many that do so
 * by chance. Start at {@link BehaviourChecker}.
 */
@NullMarked
package syzdiff.repro.behaviour;

import org.jspecify.annotations.NullMarked;
