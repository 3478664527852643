/**
 * What descriptions cannot say about Linux: which calls would wreck the guest ({@link
 * syzdiff.prog.linux.Neutralizer}), and which structures need values that fit together.
 */
@NullMarked
package syzdiff.prog.linux;

import org.jspecify.annotations.NullMarked;
