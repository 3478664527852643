/**
 * Paths through the binary: which coverage points show that a block ran ({@link Evidence}), and how
 * far each point is from a target ({@link Distances}).
 */
@NullMarked
package syzdiff.patchfocus.flow;

import org.jspecify.annotations.NullMarked;
