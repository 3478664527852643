/** What each {@link Family} of interfaces reads and returns. Start at {@link PatchedKernel}. */
@NullMarked
package syzdiff.describe.kernel;

import org.jspecify.annotations.NullMarked;
