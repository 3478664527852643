/**
 * The part of DWARF that maps addresses to source lines, also through inlining. Start at {@link
 * DebugInfo}.
 */
@NullMarked
package syzdiff.patchfocus.dwarf;

import org.jspecify.annotations.NullMarked;
