/**
 * Which checks a series removes or changes, read from the source of both sides. Start at {@link
 * GuardChanges}.
 */
@NullMarked
package syzdiff.patchfocus.guards;

import org.jspecify.annotations.NullMarked;
