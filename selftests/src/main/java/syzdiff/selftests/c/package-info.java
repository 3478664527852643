/** Chooses and compiles the selftests that are written in C. Start at {@link CSelftests}. */
@NullMarked
package syzdiff.selftests.c;

import org.jspecify.annotations.NullMarked;
