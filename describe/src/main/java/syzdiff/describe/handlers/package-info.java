/**
 * Learns from a handler's source which commands it has, and what each reads from user space. Start
 * at {@link Handler}.
 */
@NullMarked
package syzdiff.describe.handlers;

import org.jspecify.annotations.NullMarked;
