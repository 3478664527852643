/**
 * From a changed line to the coverage points that show it ran, or to the reason why none can. Start
 * at {@link LineMapper}.
 */
@NullMarked
package syzdiff.patchfocus.lines;

import org.jspecify.annotations.NullMarked;
