/**
 * What differs between two builds, apart from shifted addresses and line numbers. Start at {@link
 * BinaryDiff}.
 */
@NullMarked
package syzdiff.patchfocus.compare;

import org.jspecify.annotations.NullMarked;
