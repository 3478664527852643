/**
 * Standalone C reproducers, built from a program's steps and the agent's own sources. Start at
 * {@link CReproducer}.
 */
@NullMarked
package syzdiff.executor.csource;

import org.jspecify.annotations.NullMarked;
