/** Turns recorded system calls into short programs. Start at {@link RecordedPrograms}. */
@NullMarked
package syzdiff.selftests.seeds;

import org.jspecify.annotations.NullMarked;
