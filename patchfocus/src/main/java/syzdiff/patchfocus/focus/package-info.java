/** What a patch asks the fuzzer to reach, and how much of it ran. Start at {@link PatchFocus}. */
@NullMarked
package syzdiff.patchfocus.focus;

import org.jspecify.annotations.NullMarked;
