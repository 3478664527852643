/**
 * What all measures share: the settings, the kernels and child processes. Start at {@link
 * syzdiff.bench.setup.Rig}.
 */
@NullMarked
package syzdiff.bench.setup;

import org.jspecify.annotations.NullMarked;
