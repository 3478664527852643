/**
 * Records the tests of the kernel tree in a guest, to get seed programs for a patch. Start at
 * {@link TestSeeds}.
 */
@NullMarked
package syzdiff.selftests;

import org.jspecify.annotations.NullMarked;
