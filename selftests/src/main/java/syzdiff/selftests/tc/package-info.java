/** Chooses the cases of tc-testing, and runs them with iproute2. Start at {@link TcTesting}. */
@NullMarked
package syzdiff.selftests.tc;

import org.jspecify.annotations.NullMarked;
