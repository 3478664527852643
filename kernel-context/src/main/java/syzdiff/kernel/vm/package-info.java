/**
 * What every kind of VM offers ({@link Vm}), and the host-side parts that the kinds share: child
 * processes that cannot outlive us, and scratch directories. Nothing here knows of fuzzing.
 */
@NullMarked
package syzdiff.kernel.vm;

import org.jspecify.annotations.NullMarked;
