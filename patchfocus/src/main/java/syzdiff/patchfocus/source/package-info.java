/**
 * What the source tree says about a line: whether it is code, and which option builds it. Start at
 * {@link SourceTree}.
 */
@NullMarked
package syzdiff.patchfocus.source;

import org.jspecify.annotations.NullMarked;
