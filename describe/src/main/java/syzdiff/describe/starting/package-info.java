/**
 * Starting programs: short valid programs and disk images for the subsystems that a patch is in or
 * behind. Start at {@link StartingPrograms}.
 */
@NullMarked
package syzdiff.describe.starting;

import org.jspecify.annotations.NullMarked;
