/**
 * The fuzzing loop and its jobs: probe, triage, smash, hints and fault injection. Start at {@link
 * Fuzzer}.
 */
@NullMarked
package syzdiff.fuzzer.engine;

import org.jspecify.annotations.NullMarked;
