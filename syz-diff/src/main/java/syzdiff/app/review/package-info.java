/**
 * From a tree and a series to two kernels, and from a bug back to its patch. Start at {@link
 * Review}.
 */
@NullMarked
package syzdiff.app.review;

import org.jspecify.annotations.NullMarked;
