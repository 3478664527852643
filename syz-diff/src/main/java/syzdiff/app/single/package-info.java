/**
 * The jobs that need one kernel only: running given programs, a corpus or the test programs, and
 * checking a set-up. Start at {@link SingleKernel}.
 */
@NullMarked
package syzdiff.app.single;

import org.jspecify.annotations.NullMarked;
