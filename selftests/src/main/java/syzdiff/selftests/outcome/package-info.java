/**
 * Runs the KUnit suites and selftests of a patch on both kernels, and finds those that only the
 * patched one fails. Start at {@link TestComparison}.
 */
@NullMarked
package syzdiff.selftests.outcome;

import org.jspecify.annotations.NullMarked;
