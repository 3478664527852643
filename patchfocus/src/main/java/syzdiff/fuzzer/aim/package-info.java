/**
 * What the fuzzer is told about its goal, with no word of patches or binaries. Start at {@link
 * Aim}.
 */
@NullMarked
package syzdiff.fuzzer.aim;

import org.jspecify.annotations.NullMarked;
