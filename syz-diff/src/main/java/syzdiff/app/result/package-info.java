/**
 * What a run says, as plain values: {@link RunResult} is result.json, and {@link RunDetails} is
 * what the page shows beside it.
 */
@NullMarked
package syzdiff.app.result;

import org.jspecify.annotations.NullMarked;
