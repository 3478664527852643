/**
 * The part of DWARF that maps addresses to source lines, also through inlining. Start at {@link
 * DebugInfo}. The C types of a unit are in {@link DebugTypes}.
 */
@NullMarked
package syzdiff.patchfocus.dwarf;

import org.jspecify.annotations.NullMarked;
