/** Scheduling, built from small wrappers around a source of requests. Start at {@link Sources}. */
@NullMarked
package syzdiff.fuzzer.queue;

import org.jspecify.annotations.NullMarked;
