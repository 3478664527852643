/**
 * Takes the crashes of both kernels, has each investigated, and keeps its status true to the
 * evidence. Start at {@link ReproLoop}; the rules are in {@link Ruling}.
 */
@NullMarked
package syzdiff.repro.loop;

import org.jspecify.annotations.NullMarked;
