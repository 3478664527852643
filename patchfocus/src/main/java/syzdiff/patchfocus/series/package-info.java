/**
 * Patches as people save them, turned into one plain form. Start at {@link PatchReader}, which
 * gives a {@link Series}.
 */
@NullMarked
package syzdiff.patchfocus.series;

import org.jspecify.annotations.NullMarked;
