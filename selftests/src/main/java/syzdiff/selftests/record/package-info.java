/**
 * The host side of the recorder: what it is asked to run, and what it wrote down. Start at {@link
 * RecorderJob} and {@link CallLog}.
 */
@NullMarked
package syzdiff.selftests.record;

import org.jspecify.annotations.NullMarked;
